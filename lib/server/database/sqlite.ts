import { setTimeout as sleep } from "node:timers/promises";
import { PrismaBetterSqlite3 } from "@prisma/adapter-better-sqlite3";
import { withLentValues } from "./lending";

type Adapter = Awaited<ReturnType<PrismaBetterSqlite3["connect"]>>;

export const BUSY_TIMEOUT_MS = 30_000;
export const RETRY_MS = 5;

const isBusy = (error: unknown): boolean => (error as { cause?: { kind: string } }).cause?.kind === "SocketTimeout";

/** SQLite's own wait for the write lock would stop the whole process, and every reader with it. */
async function onceFree<Result>(attempt: () => Promise<Result>): Promise<Result> {
  for (const deadline = performance.now() + BUSY_TIMEOUT_MS; ; await sleep(RETRY_MS)) {
    try {
      return await attempt();
    } catch (error) {
      if (!isBusy(error) || performance.now() > deadline) throw error;
    }
  }
}

/**
 * Prisma's adapter has one connection, so a plain query joins any open transaction and is rolled back with it; and
 * its deferred BEGIN fails when another process writes first. Here queries take turns and BEGIN takes the write lock.
 * A write that finds the lock taken gives up its turn, and tries again.
 */
export class SafeSqlite extends PrismaBetterSqlite3 {
  override async connect(): Promise<Adapter> {
    const adapter = await super.connect();
    // With secure_delete, what is purged does not stay in the file's free pages.
    await adapter.executeScript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON");
    await adapter.executeScript("PRAGMA busy_timeout=0");

    let lastTurn = Promise.resolve();
    const takeTurn = (): Promise<() => void> =>
      new Promise((granted) => {
        lastTurn = lastTurn.then(() => new Promise(granted));
      });
    const inTurn =
      <Query, Result>(run: (query: Query) => Promise<Result>) =>
      (query: Query): Promise<Result> =>
        onceFree(async () => {
          const release = await takeTurn();
          return run(query).finally(release);
        });

    adapter.queryRaw = inTurn(adapter.queryRaw.bind(adapter));
    adapter.executeRaw = inTurn(adapter.executeRaw.bind(adapter));

    const begin = adapter.startTransaction.bind(adapter);
    async function tryToBegin(): ReturnType<typeof begin> {
      const release = await takeTurn();
      const transaction = await begin().catch((error: unknown) => {
        release();
        throw error;
      });
      const execute = transaction.executeRaw.bind(transaction);
      transaction.executeRaw = (query) => execute(withLentValues(query));
      for (const name of ["commit", "rollback"] as const) {
        const end = transaction[name].bind(transaction);
        transaction[name] = () => end().finally(release);
      }
      try {
        await adapter.executeScript("COMMIT; BEGIN IMMEDIATE");
        return transaction;
      } catch (error) {
        await transaction.rollback();
        throw error;
      }
    }
    adapter.startTransaction = () => onceFree(tryToBegin);
    return adapter;
  }
}
