import { singleton } from "@/lib/server/singleton";

type Failure = Readonly<{ code?: string; message?: string }> | undefined;

const OUTAGE_CODES = /^(P100[128]|P1017|P2037|ECONNREFUSED|ECONNRESET|ETIMEDOUT|SQLITE_(FULL|IOERR.*))$/;
/** Prisma has no code of its own for these, and passes on the driver's words. */
const OUTAGE_WORDS =
  /disk is full|disk I\/O error|No space left|Connection terminated|terminating connection|the database system is|\.s\.PGSQL\./;

export const isOutage = (error: unknown): boolean =>
  OUTAGE_CODES.test((error as Failure)?.code ?? "") || OUTAGE_WORDS.test((error as Failure)?.message ?? "");

export const isDeadlock = (error: unknown): boolean => /Code: `40P01`/.test((error as Failure)?.message ?? "");

type WriteFailure = "full" | "read-only";

/** PostgreSQL may speak another language, but Prisma passes its SQLSTATE on too. */
const WRITE_FAILURES: Record<WriteFailure, RegExp> = {
  full: /^SQLITE_FULL\b|database or disk is full|No space left on device|Disk quota exceeded|Code: `53100`/,
  "read-only": /^SQLITE_READONLY|attempt to write a readonly database|in a read-only transaction|Code: `25006`/,
};

const REMEMBERED_MS = 30_000;

const latest = singleton("write failure", (): { failure?: WriteFailure; at: number } => ({ at: 0 }));

export function writeFailureOf(error: unknown): WriteFailure | undefined {
  const { code, message, syscall } = (error ?? {}) as NodeJS.ErrnoException;
  // Such an error is about some other file, such as a temporary one.
  if (syscall) return undefined;
  return (["full", "read-only"] as const).find((kind) => WRITE_FAILURES[kind].test(`${code} ${message}`));
}

/** Remembers why the database refused a write, if that is what this error says. */
export function noteFailure(error: unknown): void {
  const failure = writeFailureOf(error);
  if (failure) Object.assign(latest(), { failure, at: performance.now() });
}

/** A small write may succeed where a large one has just failed, so only time ends this. */
export const latestWriteFailure = (): WriteFailure | undefined =>
  performance.now() - latest().at < REMEMBERED_MS ? latest().failure : undefined;

/** PostgreSQL's integers have 32 bits, and it refuses even to compare one with a larger number. */
export const isOutOfRange = (error: unknown): boolean => (error as Failure)?.code === "P2020";
