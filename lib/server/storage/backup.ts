// A backup is a SQLite database, whichever database it was made from. So an old one is upgraded by the migrations.
import { chmodSync, closeSync, existsSync, fsyncSync, mkdtempSync, openSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import Database from "better-sqlite3";
import { audit, commandLine } from "@/lib/server/audit/audit";
import { databaseFile, db, transaction } from "@/lib/server/database/client";
import { copySqlite, migrate, migrateSqlite, postgresVersion } from "@/lib/server/database/migrate";
import { withPostgres } from "@/lib/server/database/postgres";
import { copyFromPostgres, copyToPostgres } from "@/lib/server/database/transfer";
import { Refusal, refuse } from "@/lib/server/errors";
import { settings } from "@/lib/server/settings";
import { KEY_CHECK, makeDataFolder, requireKey } from "@/lib/server/startup";

async function withSqlite<Result>(path: string, work: (file: Database.Database) => Result): Promise<Awaited<Result>> {
  const file = new Database(path, { fileMustExist: true });
  try {
    return await work(file);
  } finally {
    file.close();
  }
}

/** Gives `work` a private path in `folder`, and turns a fault of a file into a refusal that starts with `failure`. */
async function withScratch(folder: string, failure: string, work: (path: string) => Promise<void>): Promise<void> {
  let scratch: string | undefined;
  try {
    scratch = mkdtempSync(join(folder, ".plandock-"));
    await work(join(scratch, "copy.db"));
  } catch (error) {
    const isOfFile = error instanceof Database.SqliteError || (error as NodeJS.ErrnoException).syscall;
    throw isOfFile ? new Refusal("invalid", `${failure}: ${(error as Error).message}.`) : error;
  } finally {
    if (scratch) rmSync(scratch, { recursive: true });
  }
}

const dumpPostgres = (url: string, path: string): Promise<void> =>
  withPostgres(url, async (client) => {
    await client.query("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY");
    const version = await postgresVersion(client);
    if (version === 0) refuse("not-found", "The database that DATABASE_URL names holds no Plandock to back up.");
    migrateSqlite(path, { name: "The database that DATABASE_URL names", version });
    await withSqlite(path, (file) => copyFromPostgres(client, file));
    chmodSync(path, 0o600);
  });

/** Copies one moment of the database, and changes nothing in it: it neither migrates, nor needs the key. */
export async function backUp(path: string): Promise<void> {
  const { databaseUrl, data } = settings();
  if (existsSync(path)) refuse("conflict", `${path} exists already. Name a new file.`);
  if (!databaseUrl && !existsSync(databaseFile()))
    refuse("not-found", `There is no database in ${data}. Name the data folder with --data, or set DATABASE_URL.`);
  await withScratch(dirname(path), `Cannot write ${path}`, async (copy) => {
    if (databaseUrl) await dumpPostgres(databaseUrl, copy);
    else copySqlite(databaseFile(), copy);
    const written = openSync(copy, "r+");
    fsyncSync(written);
    closeSync(written);
    renameSync(copy, path);
  });
}

/** Fills a database that no one has used yet. The backup is checked, and upgraded in a copy, before anything is written. */
export async function restore(path: string): Promise<void> {
  const { databaseUrl, data } = settings();
  if (!existsSync(path)) refuse("not-found", `There is no file ${path}.`);
  makeDataFolder();
  await withScratch(databaseUrl ? tmpdir() : data, `Cannot restore from ${path}`, async (copy) => {
    copySqlite(path, copy);
    const check = await withSqlite(copy, (file) =>
      file.pragma("user_version", { simple: true })
        ? file.prepare<[string], string>("SELECT value FROM Setting WHERE name = ?").pluck().get(KEY_CHECK)
        : undefined,
    );
    requireKey(check ?? refuse("invalid", `${path} is not a backup of Plandock's.`), "This backup");
    migrateSqlite(copy, { name: path });

    await migrate();
    if ((await db().user.count()) + (await db().workspace.count()) > 0) {
      const remedy = databaseUrl ? "Point DATABASE_URL at a new database." : "Name a new folder with --data.";
      refuse("conflict", `This database has accounts or workspaces, which a restore would erase. ${remedy}`);
    }
    await withSqlite(copy, async (file) => {
      file.exec(
        "DELETE FROM Worker; DELETE FROM QueuedJob WHERE kind = 'question'; UPDATE QueuedJob SET leaseId = NULL",
      );
      // An apply that waited for a worker has probably been done since. Counted as begun, it is settled and not done again.
      file.exec("UPDATE QueuedJob SET attempts = 1 WHERE runId IN (SELECT id FROM Run WHERE status = 'applying')");
      if (databaseUrl) await withPostgres(databaseUrl, (client) => copyToPostgres(file, client));
      else await file.backup(databaseFile());
    });
  });
  await transaction((tx) => audit(tx, commandLine, "server.restore", path));
}
