import { chmodSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import Database from "better-sqlite3";
import type pg from "pg";
import { refuse } from "@/lib/server/errors";
import { log } from "@/lib/server/log";
import { settings } from "@/lib/server/settings";
import { databaseFile } from "./client";
import { connection, withPostgres, WRITE_LOCK } from "./postgres";
import { BUSY_TIMEOUT_MS } from "./sqlite";

/** The SQL that a database still needs, after the first `applied` migrations. */
function missingMigrations(dialect: "sqlite" | "postgresql", applied: number, name: string, version = 0): string[] {
  const folder = join(settings().home, "prisma/migrations", dialect);
  const files = readdirSync(folder).sort();
  if (Math.max(applied, version) > files.length)
    refuse("conflict", `${name} was written by a newer Plandock. Upgrade to open it.`);
  return files.slice(applied, version || undefined).map((file) => readFileSync(join(folder, file), "utf8"));
}

/** A consistent copy, whoever is writing meanwhile. */
export function copySqlite(from: string, to: string): void {
  const database = new Database(from, { timeout: BUSY_TIMEOUT_MS, fileMustExist: true });
  try {
    database.prepare("VACUUM INTO ?").run(to);
    chmodSync(to, 0o600);
  } finally {
    database.close();
  }
}

function backUpBeforeUpgrade(file: string, applied: number): void {
  const copy = `${file}.version-${applied}.backup`;
  rmSync(copy, { force: true });
  copySqlite(file, copy);
  log().info({ copy }, "Backed the database up, before upgrading it");
}

/** `name` is for messages. With `version`, it stops at that one. */
export function migrateSqlite(file: string, { name = file, version = 0 } = {}): void {
  const database = new Database(file, { timeout: BUSY_TIMEOUT_MS });
  const applyMissing = database.transaction(() => {
    const applied = database.pragma("user_version", { simple: true }) as number;
    const missing = missingMigrations("sqlite", applied, name, version);
    if (missing.length === 0) return false;
    if (applied > 0 && file === databaseFile()) backUpBeforeUpgrade(file, applied);
    for (const sql of missing) database.exec(sql);
    database.pragma(`user_version = ${applied + missing.length}`);
    return applied > 0;
  });
  try {
    // Prisma's SQL rebuilds tables, and its own pragma does nothing inside a transaction.
    database.pragma("foreign_keys = OFF");
    // So that retention can shrink the file. A database that has tables takes it on at its next VACUUM.
    if (!database.pragma("auto_vacuum", { simple: true })) database.pragma("auto_vacuum = INCREMENTAL");
    // Free pages keep what the earlier release deleted, secrets included.
    if (applyMissing.immediate()) database.exec("VACUUM");
  } catch (error) {
    if (error instanceof Database.SqliteError) refuse("unavailable", `Cannot use ${name}: ${error.message}.`);
    throw error;
  } finally {
    database.close();
  }
}

export async function postgresVersion(client: pg.Client): Promise<number> {
  const { rows } = await client.query(`SELECT to_regclass('public."_Migration"') AS found`);
  return rows[0].found ? (await client.query('SELECT * FROM public."_Migration"')).rows.length : 0;
}

const migratePostgres = (url: string): Promise<void> =>
  withPostgres(url, async (client) => {
    // Held until the connection ends, so that processes which start together take turns.
    await client.query(`SELECT pg_advisory_lock(${WRITE_LOCK + 1})`);
    let applied = await postgresVersion(client);
    for (const sql of missingMigrations("postgresql", applied, "The database that DATABASE_URL names")) {
      await client.query(`BEGIN; SET LOCAL search_path = public; SELECT pg_advisory_xact_lock(${WRITE_LOCK});
        CREATE TABLE IF NOT EXISTS "_Migration" (number integer PRIMARY KEY);
        ${sql};
        INSERT INTO "_Migration" VALUES (${++applied}); COMMIT`);
    }
    const { runMigrations } = await import("graphile-worker");
    await runMigrations({ connectionString: connection(url).connectionString });
  });

export async function migrate(): Promise<void> {
  const { databaseUrl } = settings();
  if (databaseUrl) await migratePostgres(databaseUrl);
  else migrateSqlite(databaseFile());
}
