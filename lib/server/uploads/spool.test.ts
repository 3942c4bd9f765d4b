import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { expect, onTestFinished, test, vi } from "vitest";
import { Spool, withSpool } from "./spool";

const MEGABYTE = randomBytes(2 ** 20);

/** Unit tests share their modules, so `vi.mock` might come too late. */
function replace(name, implementation) {
  const spy = vi.spyOn(fs, name).mockImplementation(implementation);
  syncBuiltinESMExports();
  onTestFinished(() => {
    spy.mockRestore();
    syncBuiltinESMExports();
  });
  return spy;
}

test("a spool is flushed as it grows, and can be read meanwhile", async () => {
  const flush = replace("fdatasync", (_descriptor, done) => setImmediate(done, null));
  await withSpool(async (spool) => {
    for (let count = 0; count < 5; count++) spool.append(MEGABYTE);
    expect(spool.fileFrom(4 * MEGABYTE.length, 0o644).content.equals(MEGABYTE)).toBe(true);
    await vi.waitFor(() => expect(flush).toHaveBeenCalledTimes(2));
  });
});

test("a closed spool waits for the flush that has begun, and starts no other", async () => {
  const flush = replace("fdatasync", () => {});
  const close = replace("close", fs.close);
  const spool = new Spool();
  for (let count = 0; count < 4; count++) spool.append(MEGABYTE);
  await vi.waitFor(() => expect(flush).toHaveBeenCalled());
  const closed = spool.close();
  const [descriptor, done] = flush.mock.lastCall;
  await new Promise(setImmediate);
  expect(close).not.toHaveBeenCalledWith(descriptor, expect.anything());
  done(null);
  await closed;
  expect(close).toHaveBeenCalledWith(descriptor, expect.anything());
  expect(flush).toHaveBeenCalledOnce();
});

test("after a flush has failed, a spool gives nothing back", async () => {
  replace("fdatasync", (_descriptor, done) => done(new Error("EIO")));
  await withSpool(async (spool) => {
    spool.append(Buffer.concat([MEGABYTE, MEGABYTE]));
    await vi.waitFor(() => expect(() => spool.fileFrom(0, 0o644).content).toThrow("EIO"));
  });
});
