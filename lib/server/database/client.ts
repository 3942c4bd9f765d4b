import { join } from "node:path";
import { settings } from "@/lib/server/settings";
import { singleton } from "@/lib/server/singleton";
import { type Prisma, PrismaClient } from "./generated/client";
import { SafeSqlite } from "./sqlite";

export type Transaction = Prisma.TransactionClient;

export const BUSY_TIMEOUT_MS = 30_000;

export const databaseFile = (): string => join(settings().data, "plandock.db");

export const db = singleton(
  "database",
  () =>
    new PrismaClient({
      adapter: new SafeSqlite({ url: databaseFile(), timeout: BUSY_TIMEOUT_MS }),
      transactionOptions: { maxWait: BUSY_TIMEOUT_MS, timeout: BUSY_TIMEOUT_MS },
    }),
);

/** Inside `work`, use only `tx`: a query on `db()` would wait for this very transaction. */
export const transaction = <Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result> =>
  db().$transaction(work);
