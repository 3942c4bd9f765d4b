import { renameSync, statSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { openData } from "./startup";
import { keyFile, seal, unseal } from "./storage/vault";
import { withDatabase } from "./testing";

withDatabase();

const restart = () => {
  globalThis.plandockSingletons.delete("key");
  return openData();
};

test("the first start makes a private key, which later ones must have", async () => {
  expect(statSync(keyFile()).mode & 0o777).toBe(0o600);
  const sealed = seal("secret");
  expect(Buffer.from(sealed).includes("secret")).toBe(false);

  vi.stubEnv("PLANDOCK_KEY", "another key, of more than 32 characters");
  await expect(restart()).rejects.toThrow("The key in PLANDOCK_KEY is not the one");
  vi.stubEnv("PLANDOCK_KEY", "");

  renameSync(keyFile(), `${keyFile()}.away`);
  await expect(restart()).rejects.toThrow("there is no key");
  renameSync(`${keyFile()}.away`, keyFile());

  await restart();
  expect(String(unseal(sealed))).toBe("secret");
});
