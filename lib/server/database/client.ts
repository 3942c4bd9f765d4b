import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { settings } from "@/lib/server/settings";
import { singleton } from "@/lib/server/singleton";
import { isDeadlock } from "./failures";
import { type Prisma, PrismaClient } from "./generated/client";
import { PrismaClient as PostgresClient } from "./generated/postgresql/client";
import { SerialPostgres } from "./postgres";
import { BUSY_TIMEOUT_MS, RETRY_MS, SafeSqlite } from "./sqlite";

export type Transaction = Prisma.TransactionClient;

export const databaseFile = (): string => join(settings().data, "plandock.db");

export const db = singleton("database", (): PrismaClient => {
  const { databaseUrl } = settings();
  const transactionOptions = { maxWait: BUSY_TIMEOUT_MS, timeout: BUSY_TIMEOUT_MS };
  // The two clients have the same models, but TypeScript cannot call a union of them.
  return databaseUrl
    ? (new PostgresClient({ adapter: new SerialPostgres(databaseUrl), transactionOptions }) as unknown as PrismaClient)
    : new PrismaClient({
        adapter: new SafeSqlite({ url: databaseFile(), timeout: BUSY_TIMEOUT_MS }),
        // The adapter gives up first, with an error that counts as an outage.
        transactionOptions: { ...transactionOptions, maxWait: 2 * BUSY_TIMEOUT_MS },
      });
});

/** Transactions that wait here hold no connection, which leaves the pool to readers. */
const turns = singleton("transactions", () => pLimit(1));

/**
 * On either database, transactions run one at a time across all processes, so what one has read stays true until it
 * commits. Keep them short. Inside `work`, use only `tx`: a query on `db()` can wait for this very transaction.
 */
export const transaction = <Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result> =>
  turns()(() => db().$transaction(work));

/** For work that keeps the process busy. A transaction that was open meanwhile would hold the write lock for all that time. */
export const betweenTransactions = <Result>(work: () => Result | Promise<Result>): Promise<Result> => turns()(work);

const turnsAside = singleton("transactions aside", () => pLimit(1));

/**
 * Only for adding blobs, which are the same whoever writes them. On PostgreSQL it takes no write lock, since a commit of many bytes
 * can wait long for the disk. So what it has read may change before it commits, and it is tried again if it deadlocks
 * with a writer of the same blobs.
 */
export function transactionAside<Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result> {
  if (!settings().databaseUrl) return transaction(work);
  const isolationLevel = "ReadCommitted" as Prisma.TransactionIsolationLevel;
  const attempt = (): Promise<Result> => db().$transaction(work, { isolationLevel });
  return turnsAside()(() => attempt().catch((error) => (isDeadlock(error) ? attempt() : Promise.reject(error))));
}

/** Moves SQLite's log into the database, and empties it. That takes a moment in which no other process reads or writes. */
export async function emptyWriteLog(): Promise<void> {
  if (settings().databaseUrl) return;
  for (const deadline = performance.now() + BUSY_TIMEOUT_MS; performance.now() < deadline; await sleep(RETRY_MS)) {
    const [{ busy }] = await db().$queryRaw<{ busy: bigint }[]>`PRAGMA wal_checkpoint(TRUNCATE)`;
    if (Number(busy) === 0) return;
  }
}
