// Whether the database can be written to. Reads go on working when it cannot, so a query that succeeds proves nothing.
import { randomBytes } from "node:crypto";
import { statfsSync } from "node:fs";
import { settings } from "@/lib/server/settings";
import { singleton } from "@/lib/server/singleton";
import { transaction } from "./client";
import { latestWriteFailure, noteFailure } from "./failures";

const [FULL_BYTES, NEARLY_FULL_BYTES] = [2 ** 20, 100 * 2 ** 20];
const PROBE_MS = 10_000;

export type Trouble = Readonly<{ database: "full" | "nearly-full" | "read-only"; problem: string }>;

const PROBLEMS = {
  full: "The database’s disk is full, so nothing can be saved, planned or applied.",
  "nearly-full":
    "The database’s disk has less than 100 MB left. When it is full, nothing can be saved, planned or applied.",
  "read-only": "The database is read-only, so nothing can be saved, planned or applied.",
};

/** Undefined where that is not known. PostgreSQL does not tell its clients. */
export function freeBytes(): number | undefined {
  if (settings().databaseUrl) return undefined;
  try {
    const { bavail, bfree, blocks, bsize } = statfsSync(settings().data);
    // Some filesystems report no size at all. Root may use the blocks that are held back.
    return blocks > 0 ? (process.getuid?.() === 0 ? bfree : bavail) * bsize : undefined;
  } catch {
    return undefined;
  }
}

const probe = singleton("write probe", (): { endedAt: number; pending?: Promise<void> } => ({ endedAt: -Infinity }));

/** The row is longer than a page, so that it needs room of its own. */
const writeAndDelete = (): Promise<void> =>
  transaction(async (tx) => {
    const name = "write-probe";
    await tx.setting.createMany({ data: { name, value: randomBytes(6000).toString("base64") } });
    await tx.setting.deleteMany({ where: { name } });
  });

/** Tries a write, unless one was tried lately. It may wait for the write lock, so whoever asks must not wait for long. */
export function tryWriting(): Promise<void> {
  const state = probe();
  if (performance.now() - state.endedAt < PROBE_MS) return Promise.resolve();
  return (state.pending ??= writeAndDelete()
    .catch(noteFailure)
    .finally(() => Object.assign(state, { endedAt: performance.now(), pending: undefined })));
}

/** From the disk's free space, and the writes that this process has lately seen refused. It waits for nothing. */
export function findTrouble(): Trouble | undefined {
  const free = freeBytes() ?? Infinity;
  const database =
    free < FULL_BYTES ? "full" : (latestWriteFailure() ?? (free < NEARLY_FULL_BYTES ? "nearly-full" : undefined));
  return database && { database, problem: PROBLEMS[database] };
}
