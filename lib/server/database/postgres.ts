import { PrismaPg } from "@prisma/adapter-pg";
import pLimit from "p-limit";
import pg from "pg";
import { refuse } from "@/lib/server/errors";
import { logError } from "@/lib/server/log";
import { withLentValues } from "./lending";

type Adapter = Awaited<ReturnType<PrismaPg["connect"]>>;
type Queryable = Pick<Adapter, "queryRaw" | "executeRaw">;
type Query = Parameters<Adapter["queryRaw"]>[0];

/** The advisory lock that every writing transaction takes. The number is arbitrary. */
export const WRITE_LOCK = 7_526_362;

/** For transactions that add blobs. Their pages would pile up in the system's cache, and commits wait while it writes them out. */
const FLUSH_EARLY = "set_config('backend_flush_after', '256kB', true)";

/** Managed databases hand out URLs for libpq, where `require` encrypts and checks no certificate. pg reads them so only if asked. */
function asLibpqReads(url: string): string {
  const [, address, query = ""] = /^([^?]*)(?:\?(.*))?$/s.exec(url)!;
  const options = new URLSearchParams(query);
  const mode = options.get("sslmode") ?? "";
  if (options.get("sslrootcert") === "system") {
    options.delete("sslrootcert");
    options.set("sslmode", "verify-full");
  } else if (["prefer", "require"].includes(mode) || (mode === "verify-ca" && options.has("sslrootcert"))) {
    options.set("uselibpqcompat", "true");
  } else return url;
  return `${address}?${options}`;
}

export const connection = (url: string): pg.PoolConfig => ({
  connectionString: asLibpqReads(url),
  application_name: "plandock",
  connectionTimeoutMillis: 10_000,
  keepAlive: true,
});

/** PostgreSQL refuses a NUL in text, which SQLite stores. */
export const withoutNul = (value: unknown): unknown =>
  typeof value === "string" ? value.replaceAll("\0", "\uFFFD") : value;

function adapt<Target extends Queryable>(target: Target, queriesAtOnce: number): Target {
  const inTurn = pLimit(queriesAtOnce);
  const [queryRaw, executeRaw] = [target.queryRaw.bind(target), target.executeRaw.bind(target)];
  const cleaned = (query: Query): Query => ({ ...query, args: withLentValues(query).args.map(withoutNul) });
  target.queryRaw = (query) => inTurn(queryRaw, cleaned(query));
  target.executeRaw = (query) => inTurn(executeRaw, cleaned(query));
  return target;
}

/** Gives transactions the guarantee that they have on SQLite: no other one writes until this one ends. One that names an isolation level goes without. */
export class SerialPostgres extends PrismaPg {
  constructor(url: string) {
    // An idle connection must not keep a finished command from exiting.
    super({ ...connection(url), allowExitOnIdle: true }, { onPoolError: logError, onConnectionError: logError });
  }

  override async connect(): Promise<Adapter> {
    const adapter = adapt(await super.connect(), Infinity);
    const begin = adapter.startTransaction.bind(adapter);
    adapter.startTransaction = async (level) => {
      // Prisma sends a transaction's reads of related rows together, which one connection does not allow.
      const transaction = adapt(await begin(level), 1);
      const execute = (sql: string): Promise<number> => transaction.executeRaw({ sql, args: [], argTypes: [] });
      try {
        // A process that freezes, or a machine that vanishes, must not keep the lock.
        const timeout = "set_config('idle_in_transaction_session_timeout', '15s', true)";
        await execute(`SELECT ${timeout}, ${level ? FLUSH_EARLY : `pg_advisory_xact_lock(${WRITE_LOCK})`}`);
      } catch (error) {
        await execute("ROLLBACK").catch(() => {});
        await transaction.rollback();
        throw error;
      }
      return transaction;
    };
    return adapter;
  }
}

/** A connection of its own, for what Prisma cannot do. A transaction that `work` leaves open is rolled back. */
export async function withPostgres<Result>(url: string, work: (client: pg.Client) => Promise<Result>): Promise<Result> {
  let client: pg.Client;
  try {
    client = new pg.Client(connection(url)).on("error", logError);
    await client.connect();
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    const wayOut = /CERT|SIGNATURE/.test(code ?? "")
      ? " Add sslrootcert= and the path of its authority's certificate to the URL, or use sslmode=require to encrypt without checking."
      : "";
    refuse("unavailable", `Cannot connect to the PostgreSQL that DATABASE_URL names: ${message || code}.${wayOut}`);
  }
  try {
    return await work(client);
  } catch (error) {
    if (error instanceof pg.DatabaseError) refuse("unavailable", `PostgreSQL refused: ${error.message}.`);
    throw error;
  } finally {
    await client.end();
  }
}
