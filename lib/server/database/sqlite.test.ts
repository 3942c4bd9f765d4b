import Database from "better-sqlite3";
import { expect, test } from "vitest";
import { withDatabase } from "@/lib/server/testing";
import { databaseFile, db, transaction } from "./client";

withDatabase();

test("a write made during another request's transaction is not rolled back with it", async () => {
  let outside;
  const failing = transaction(async (tx) => {
    await tx.setting.create({ data: { name: "inside", value: "" } });
    outside = db()
      .setting.create({ data: { name: "outside", value: "" } })
      .then();
    for (let turn = 0; turn < 20; turn++) await tx.setting.count();
    throw new Error("rolled back");
  });
  await expect(failing).rejects.toThrow("rolled back");
  await outside;
  expect(await db().setting.findMany({ where: { name: { endsWith: "side" } } })).toEqual([
    { name: "outside", value: "" },
  ]);
});

test("a transaction holds the write lock from its first read", async () => {
  const other = new Database(databaseFile(), { timeout: 0 });
  await transaction(async (tx) => {
    await tx.setting.count();
    expect(() => other.exec("BEGIN IMMEDIATE")).toThrow("database is locked");
  });
  other.close();
});

test("reads go on while a transaction waits for another process's lock", async () => {
  const other = new Database(databaseFile());
  other.exec("BEGIN IMMEDIATE; INSERT INTO Setting VALUES ('theirs', 'first')");
  const waiting = transaction((tx) => tx.setting.findUnique({ where: { name: "theirs" } }));
  for (let turn = 0; turn < 20; turn++) expect(await db().setting.count({ where: { name: "theirs" } })).toBe(0);
  other.exec("COMMIT").close();
  expect((await waiting).value).toBe("first");
});

test("reads go on while a lone write waits for another process's lock", async () => {
  const other = new Database(databaseFile());
  other.exec("BEGIN IMMEDIATE");
  const waiting = db()
    .setting.createMany({ data: { name: "lone", value: "" } })
    .then();
  for (let turn = 0; turn < 20; turn++) expect(await db().setting.count({ where: { name: "lone" } })).toBe(0);
  other.exec("COMMIT").close();
  expect(await waiting).toEqual({ count: 1 });
});

test("commits are synced to disk", async () => {
  expect(Number((await db().$queryRaw`PRAGMA synchronous`)[0].synchronous)).toBe(2);
});

test.each([
  ["journal_mode", "wal"],
  ["secure_delete", "1"],
  ["busy_timeout", "0"],
])("after a transaction, the connection's %s is %s", async (name, expected) => {
  await transaction((tx) => tx.setting.count());
  const [row] = await db().$queryRawUnsafe(`PRAGMA ${name}`);
  expect(String(Object.values(row)[0])).toBe(expected);
});
