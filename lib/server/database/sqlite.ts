import { PrismaBetterSqlite3 } from "@prisma/adapter-better-sqlite3";

type Adapter = Awaited<ReturnType<PrismaBetterSqlite3["connect"]>>;

/**
 * Prisma's adapter has one connection, so a plain query joins any open transaction and is rolled back with it; and
 * its deferred BEGIN fails when another process writes first. Here queries take turns and BEGIN takes the write lock.
 */
export class SafeSqlite extends PrismaBetterSqlite3 {
  override async connect(): Promise<Adapter> {
    const adapter = await super.connect();
    await adapter.executeScript("PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL");

    let lastTurn = Promise.resolve();
    const takeTurn = (): Promise<() => void> =>
      new Promise((granted) => {
        lastTurn = lastTurn.then(() => new Promise(granted));
      });
    const inTurn =
      <Query, Result>(run: (query: Query) => Promise<Result>) =>
      async (query: Query): Promise<Result> => {
        const release = await takeTurn();
        return run(query).finally(release);
      };

    adapter.queryRaw = inTurn(adapter.queryRaw.bind(adapter));
    adapter.executeRaw = inTurn(adapter.executeRaw.bind(adapter));

    const begin = adapter.startTransaction.bind(adapter);
    adapter.startTransaction = async (level) => {
      const release = await takeTurn();
      const transaction = await begin(level).catch((error: unknown) => {
        release();
        throw error;
      });
      for (const name of ["commit", "rollback"] as const) {
        const end = transaction[name].bind(transaction);
        transaction[name] = () => end().finally(release);
      }
      try {
        await adapter.executeScript("COMMIT; BEGIN IMMEDIATE");
      } catch (error) {
        await transaction.rollback();
        throw error;
      }
      return transaction;
    };
    return adapter;
  }
}
