import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import { expect, test, vi } from "vitest";
import { toRefusal } from "@/lib/server/errors";
import { settings } from "@/lib/server/settings";
import { withDatabase } from "@/lib/server/testing";
import { databaseFile, db } from "./client";
import { migrate } from "./migrate";

const data = withDatabase();

test("transactions that read and then write lose no update, even without the queue in front of them", async () => {
  const where = { name: "counter" };
  await db().setting.create({ data: { ...where, value: "0" } });
  const increment = () =>
    db().$transaction(async (tx) => {
      const { value } = await tx.setting.findUniqueOrThrow({ where });
      await tx.setting.update({ where, data: { value: String(Number(value) + 1) } });
    });
  await Promise.all(Array.from({ length: 20 }, increment));
  expect(await db().setting.findUnique({ where })).toMatchObject({ value: "20" });
});

test("text with a NUL in it is stored and found", async () => {
  await db().setting.create({ data: { name: "a\0b", value: "kept" } });
  expect(await db().setting.findUnique({ where: { name: "a\0b" } })).toMatchObject({ value: "kept" });
});

test("a number too large for its column is no fault of the server's", async () => {
  const outcome = await db()
    .stateVersion.count({ where: { serial: 2 ** 40 } })
    .catch((error) => toRefusal(error).code);
  expect([0, "invalid"]).toContain(outcome);
});

test("an upgrade runs once, after a backup of SQLite, and the older release then refuses the database", async () => {
  const next = join(data, "next-release");
  cpSync("prisma/migrations", join(next, "prisma/migrations"), { recursive: true });
  for (const dialect of ["sqlite", "postgresql"])
    writeFileSync(join(next, "prisma/migrations", dialect, "9999.sql"), `INSERT INTO "Setting" VALUES ('next', '')`);
  vi.stubEnv("PLANDOCK_HOME", next);
  await Promise.all([migrate(), migrate()]);
  expect(await db().setting.count({ where: { name: "next" } })).toBe(1);

  vi.stubEnv("PLANDOCK_HOME", "");
  const bytes = () =>
    settings().databaseUrl ? [] : ["", "-wal"].map((end) => readFileSync(databaseFile() + end, "hex"));
  const before = bytes();
  await expect(migrate()).rejects.toThrow("written by a newer Plandock");
  expect(bytes()).toEqual(before);

  const backedUp = readdirSync(data)
    .filter((name) => name.endsWith(".backup"))
    .map((name) =>
      new Database(join(data, name)).prepare("SELECT name FROM Setting WHERE name IN ('counter', 'next')"),
    );
  expect(backedUp.map((query) => query.pluck().all())).toEqual(settings().databaseUrl ? [] : [["counter"]]);
});
