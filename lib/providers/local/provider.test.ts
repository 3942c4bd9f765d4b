import { existsSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { driver } from "@/lib/providers/sdk/testing";
import { toJson } from "@/lib/values/json";
import { object, string, tuple } from "@/lib/values/value";
import { localProvider } from "./provider";

const files = driver(localProvider(), "local_sensitive_file");

test("a file is written privately, counts as gone once edited, and is removed", async () => {
  const folder = mkdtempSync(join(tmpdir(), "plandock-local-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const filename = join(folder, "deep/key");
  const stored = await files.apply({ filename, content: "secret" });
  expect(statSync(filename).mode & 0o777).toBe(0o700);
  expect(await files.read(stored)).toBeDefined();
  writeFileSync(filename, "edited");
  expect(await files.read(stored)).toBeUndefined();
  await files.destroy(stored);
  expect(existsSync(filename)).toBe(false);
});

test.each([{}, { content: "a", source: "b" }])("a file needs exactly one content, not %j", async (config) => {
  expect(await files.problems({ filename: "f", ...config })).toMatchObject([
    { summary: "Invalid Attribute Combination" },
  ]);
});

test("local_command gives the output, and fails with the command", async () => {
  const run = (script) =>
    localProvider().readData(
      "local_command",
      object({ command: string("sh"), arguments: tuple([string("-c"), string(script)]) }),
      {},
    );
  expect(toJson(await run("echo hi"))).toMatchObject({ stdout: "hi\n", exit_code: 0 });
  await expect(run("exit 3")).rejects.toThrow("exit code 3");
});
