import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { Pool } from "./pool";

test("closing stops a plugin whose certificate was still being made", async () => {
  let folder;
  const launch = (_handshake, socketFolder) => {
    folder = socketFolder;
    return { command: process.execPath, args: ["--eval", "setInterval(() => {}, 1000)"], env: {} };
  };
  const pool = new Pool({ source: "example/idle", launch });
  const starting = pool.any();
  await pool.close();
  expect((await starting).failure?.message).toContain("has been stopped");
  expect(existsSync(folder)).toBe(false);
});

test("a plugin that cannot be launched fails its caller, and not the closing", async () => {
  const launch = () => {
    throw new Error("no sandbox");
  };
  const pool = new Pool({ source: "example/broken", launch });
  await expect(pool.any()).rejects.toThrow("no sandbox");
  await expect(pool.close()).resolves.toBeUndefined();
});
