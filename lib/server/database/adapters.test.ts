// What sqlite.ts and postgres.ts assume of Prisma's adapters. When one of these fails after an upgrade, reread the patch.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PrismaBetterSqlite3 } from "@prisma/adapter-better-sqlite3";
import { PrismaPg } from "@prisma/adapter-pg";
import Database from "better-sqlite3";
import { describe, expect, onTestFinished, test } from "vitest";
import { SafeSqlite } from "./sqlite";

const query = (sql) => ({ sql, args: [], argTypes: [] });

const methodsOf = (object) =>
  Object.getPrototypeOf(object) === Object.prototype
    ? []
    : [...Object.getOwnPropertyNames(Object.getPrototypeOf(object)), ...methodsOf(Object.getPrototypeOf(object))];
const distinctMethodsOf = (object) => [...new Set(methodsOf(object))].filter((name) => name !== "constructor").sort();

async function open(Factory) {
  const folder = mkdtempSync(join(tmpdir(), "plandock-adapter-"));
  const url = join(folder, "test.db");
  const adapter = await new Factory({ url, timeout: 0 }).connect();
  await adapter.executeScript("CREATE TABLE t (n)");
  const other = new Database(url, { timeout: 0 });
  onTestFinished(async () => {
    other.close();
    await adapter.dispose();
    rmSync(folder, { recursive: true });
  });
  return { adapter, other, rows: () => other.prepare("SELECT n FROM t").pluck().all() };
}

describe("Prisma's own adapter for SQLite", () => {
  test("has no way to query that the patch does not know", async () => {
    const { adapter } = await open(PrismaBetterSqlite3);
    expect(distinctMethodsOf(adapter)).toEqual([
      "dispose",
      "executeIO",
      "executeRaw",
      "executeScript",
      "onError",
      "performIO",
      "queryRaw",
      "startTransaction",
    ]);
  });

  test("lets a plain query join an open transaction", async () => {
    const { adapter, rows } = await open(PrismaBetterSqlite3);
    const transaction = await adapter.startTransaction();
    await adapter.executeRaw(query("INSERT INTO t VALUES (1)"));
    await transaction.executeRaw(query("ROLLBACK"));
    expect(rows()).toEqual([]);
  });

  test("begins a transaction at once, and without the write lock", async () => {
    const { adapter, other } = await open(PrismaBetterSqlite3);
    await adapter.startTransaction();
    expect(() => other.exec("BEGIN IMMEDIATE; ROLLBACK")).not.toThrow();
    expect(() => adapter.executeScript("COMMIT")).not.toThrow();
  });

  test("sends no SQL in rollback(), which is called when there is no transaction", async () => {
    const { adapter } = await open(PrismaBetterSqlite3);
    const transaction = await adapter.startTransaction();
    await adapter.executeScript("COMMIT");
    await expect(transaction.rollback()).resolves.toBeUndefined();
  });

  test("reports a busy database as a SocketTimeout", async () => {
    const { adapter, other } = await open(PrismaBetterSqlite3);
    other.exec("BEGIN IMMEDIATE");
    await expect(async () => adapter.executeScript("BEGIN IMMEDIATE")).rejects.toMatchObject({
      cause: { kind: "SocketTimeout" },
    });
  });
});

describe("the patched adapter for SQLite", () => {
  test.each([
    ["commit", [1, 2]],
    ["rollback", [2]],
  ])("holds plain queries back until the %s", async (end, expected) => {
    const { adapter } = await open(SafeSqlite);
    const transaction = await adapter.startTransaction();
    const write = adapter.executeRaw(query("INSERT INTO t VALUES (2)"));
    const read = adapter.queryRaw(query("SELECT n FROM t ORDER BY n"));
    await transaction.executeRaw(query("INSERT INTO t VALUES (1)"));
    await transaction.executeRaw(query(end));
    await transaction[end]();
    await write;
    expect((await read).rows.flat().map(Number)).toEqual(expected);
  });

  test("goes on after a query or a BEGIN that fails", async () => {
    const { adapter, rows } = await open(SafeSqlite);
    await expect(adapter.queryRaw(query("SELECT * FROM missing"))).rejects.toThrow();
    await expect(adapter.executeRaw(query("DELETE FROM missing"))).rejects.toThrow();
    await adapter.executeScript("BEGIN");
    await expect(adapter.startTransaction()).rejects.toThrow();
    await adapter.executeScript("ROLLBACK");
    await adapter.executeRaw(query("INSERT INTO t VALUES (1)"));
    expect(rows()).toEqual([1]);
  });
});

test("Prisma's own adapter for PostgreSQL has no way to query that the patch does not know", async () => {
  // A pool connects only at its first query.
  const adapter = await new PrismaPg({}).connect();
  onTestFinished(() => adapter.dispose());
  expect(distinctMethodsOf(adapter)).toEqual([
    "dispose",
    "executeRaw",
    "executeScript",
    "getConnectionInfo",
    "onError",
    "performIO",
    "queryRaw",
    "startTransaction",
    "underlyingDriver",
  ]);
});
