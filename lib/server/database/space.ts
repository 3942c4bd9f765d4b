import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { settings } from "@/lib/server/settings";
import { databaseFile, db } from "./client";

const PAGES_IN_A_STEP = 500;
const REST_MS = 10;
const MOST_WAITS = 1000;

/** Calls `step` until it says that it is done. While others hold the lock it waits, but not for ever: the next clean-up goes on. */
async function inSteps(signal: AbortSignal, step: () => "done" | "busy" | "more"): Promise<void> {
  for (let waits = 0; waits < MOST_WAITS; await sleep(REST_MS, undefined, { signal })) {
    try {
      const outcome = step();
      if (outcome === "done") return;
      waits = outcome === "busy" ? waits + 1 : 0;
    } catch (error) {
      if (!(error instanceof Database.SqliteError && error.code.startsWith("SQLITE_BUSY"))) throw error;
      waits++;
    }
  }
}

/** Prisma takes only the first step of a pragma, so this has a connection of its own. */
async function shrinkSqlite(signal: AbortSignal): Promise<void> {
  const file = new Database(databaseFile(), { timeout: 0 });
  const freePages = (): number => file.pragma("freelist_count", { simple: true }) as number;
  try {
    await inSteps(signal, () => {
      const before = freePages();
      if (before > 0) file.exec(`PRAGMA secure_delete = ON; PRAGMA incremental_vacuum(${PAGES_IN_A_STEP})`);
      return freePages() < before ? "more" : "done";
    });
    await inSteps(signal, () => {
      // The first does the copying, and holds no writer up.
      file.pragma("wal_checkpoint(PASSIVE)");
      return file.pragma("wal_checkpoint(TRUNCATE)", { simple: true }) ? "busy" : "done";
    });
  } finally {
    file.close();
  }
}

/** Hands deleted rows' space back. PostgreSQL uses it again, and returns to the disk only what is at a table's end. */
export async function giveSpaceBack(signal: AbortSignal): Promise<void> {
  if (!settings().databaseUrl) return shrinkSqlite(signal);
  await db().$executeRaw`VACUUM (SKIP_LOCKED) "Blob", "BlobPart", "LogPart", "RunEvent", "KeptChanges"`;
}

export async function databaseBytes(): Promise<number> {
  if (!settings().databaseUrl)
    return ["", "-wal"].reduce(
      (sum, end) => sum + (statSync(databaseFile() + end, { throwIfNoEntry: false })?.size ?? 0),
      0,
    );
  const [{ bytes }] = await db().$queryRaw<{ bytes: bigint }[]>`SELECT pg_database_size(current_database()) AS bytes`;
  return Number(bytes);
}
