import { afterEach, expect, inject, test, vi } from "vitest";
import { GET } from "@/app/api/health/route";
import { toRefusal } from "@/lib/server/errors";
import { log } from "@/lib/server/log";
import { announceWorker } from "@/lib/server/queue/workers";
import { settings } from "@/lib/server/settings";
import { withDatabase } from "@/lib/server/testing";
import { db, transaction } from "./client";
import { tryWriting } from "./condition";
import { withPostgres } from "./postgres";

withDatabase();
afterEach(() => void vi.restoreAllMocks());

const realNow = performance.now.bind(performance);
let skippedMs = 0;

/** As it is a minute later, when what was known before has been forgotten. */
async function health() {
  skippedMs += 60_000;
  vi.spyOn(performance, "now").mockImplementation(() => realNow() + skippedMs);
  await tryWriting();
  return (await GET()).json();
}

const onPostgres = (sql) => withPostgres(settings().databaseUrl, (client) => client.query(sql));

async function setReadOnly(isOn) {
  if (!inject("postgres")) return db().$queryRawUnsafe(`PRAGMA query_only = ${isOn}`);
  const name = new URL(settings().databaseUrl).pathname.slice(1);
  await onPostgres(`BEGIN READ WRITE; ALTER DATABASE ${name} SET default_transaction_read_only = ${isOn}; COMMIT`);
  await db().$disconnect();
}

/** PostgreSQL has no quota, so a trigger raises its code for a full disk, in words that say nothing of it. */
async function setFull(isOn) {
  if (!inject("postgres")) {
    await db().$executeRaw`VACUUM`;
    return db().$queryRawUnsafe(`PRAGMA max_page_count = ${isOn ? 1 : 1e9}`);
  }
  await onPostgres(
    isOn
      ? `CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full USING MESSAGE = 'kein Platz'; END $$;
         CREATE TRIGGER fail BEFORE INSERT ON "Setting" EXECUTE FUNCTION fail()`
      : "DROP FUNCTION fail CASCADE",
  );
}

test.each([
  ["full", setFull, "disk is full"],
  ["read-only", setReadOnly, "is read-only"],
])("health and a refused write say that the database is %s, until it is no longer", async (database, set, words) => {
  log().level = "silent";
  await announceWorker("one", 1);
  await set(true);
  expect(await health()).toEqual({ status: "degraded", database, workers: 1, problem: expect.stringContaining(words) });
  const write = transaction((tx) => tx.setting.create({ data: { name: "any", value: "x".repeat(1e5) } }));
  expect(await write.catch(toRefusal)).toMatchObject({ code: "unavailable", message: expect.stringContaining(words) });
  await set(false);
  expect(await health()).toEqual({ status: "ok", database: "ok", workers: 1 });
});
