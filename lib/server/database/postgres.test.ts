// Each test pins something that postgres.ts changes in Prisma's adapter, or assumes of it.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createConnection, createServer } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { TLSSocket } from "node:tls";
import { PrismaPg } from "@prisma/adapter-pg";
import pg from "pg";
import { expect, onTestFinished, test, vi } from "vitest";
import { settings } from "@/lib/server/settings";
import { withDatabase } from "@/lib/server/testing";
import { db, transaction, transactionAside } from "./client";
import { migrate } from "./migrate";
import { SerialPostgres, withPostgres, WRITE_LOCK } from "./postgres";

const data = withDatabase();

const text = { scalarType: "string", arity: "scalar" };
const query = (sql, ...args) => ({ sql, args, argTypes: args.map(() => text) });

async function connect(factory) {
  const adapter = await factory.connect();
  onTestFinished(() => adapter.dispose());
  return adapter;
}

const isLockFree = () =>
  withPostgres(settings().databaseUrl, async (client) => {
    const { rows } = await client.query(`SELECT pg_try_advisory_xact_lock(${WRITE_LOCK}) AS free`);
    return rows[0].free;
  });

test("Prisma's own adapter fails on a NUL, so the patch is still needed", async () => {
  const adapter = await connect(new PrismaPg(settings().databaseUrl));
  await expect(adapter.queryRaw(query("SELECT $1::text", "a\0b"))).rejects.toThrow("0x00");
});

test("a transaction aside is tried again after a deadlock, and after nothing else", async () => {
  const failingOnce = (code) =>
    vi
      .fn(async () => "stored")
      .mockImplementationOnce((tx) => tx.$executeRawUnsafe(`DO $$ BEGIN RAISE ${code}; END $$`));
  expect(await transactionAside(failingOnce("deadlock_detected"))).toBe("stored");
  await expect(transactionAside(failingOnce("disk_full"))).rejects.toThrow("53100");
});

test("only a transaction aside has its pages flushed early", async () => {
  const show = (tx) => tx.$queryRaw`SHOW backend_flush_after`;
  expect(await transactionAside(show)).toEqual([{ backend_flush_after: "256kB" }]);
  expect(await transaction(show)).toEqual([{ backend_flush_after: "0" }]);
});

test("a NUL is replaced inside a transaction too", async () => {
  await transaction(async (tx) => {
    expect((await tx.setting.create({ data: { name: "nul", value: "a\0b" } })).value).toBe("a\uFFFDb");
    expect(await tx.setting.deleteMany({ where: { value: "a\0b" } })).toEqual({ count: 1 });
  });
});

test("a transaction holds the write lock from its start to its end", async () => {
  expect(await db().$transaction(isLockFree)).toBe(false);
  expect(await isLockFree()).toBe(true);
});

test("a transaction that is left idle is ended, and the setting ends with it", async () => {
  const limit = async (client) =>
    (await client.$queryRaw`SELECT current_setting('idle_in_transaction_session_timeout') AS "limit"`)[0].limit;
  expect(await transaction(limit)).toBe("15s");
  expect(await limit(db())).toBe("0");
});

test("a transaction's connection gets one query at a time", async () => {
  const { query: send } = pg.Client.prototype;
  let [running, most] = [0, 0];
  await transaction(async (tx) => {
    const spy = vi.spyOn(pg.Client.prototype, "query").mockImplementation(function (...args) {
      most = Math.max(most, ++running);
      return send.apply(this, args).finally(() => running--);
    });
    await Promise.all([tx.setting.count(), tx.user.count(), tx.run.count()]).finally(() => spy.mockRestore());
  });
  expect(most).toBe(1);
});

test("a transaction that fails to get the lock gives its connection back, fit for use", async () => {
  const url = new URL(settings().databaseUrl);
  url.searchParams.set("options", "-c lock_timeout=1");
  const adapter = await connect(new SerialPostgres(url.href));
  await transaction(() => expect(adapter.startTransaction()).rejects.toThrow("lock timeout"));
  expect(adapter.underlyingDriver()).toMatchObject({ totalCount: 1, idleCount: 1 });
  expect((await adapter.queryRaw(query("SELECT 1"))).rows).toEqual([[1]]);
});

test("sslmode means what it means to libpq, on a server with a private authority", async () => {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(data, name));
  const request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=elsewhere";
  execFileSync("openssl", [...request.split(" "), "-keyout", key, "-out", cert], { stdio: "ignore" });
  const { pathname, searchParams } = new URL(settings().databaseUrl);
  // The test's PostgreSQL listens only on a socket, where it speaks no TLS.
  const front = createServer((socket) =>
    socket.once("data", () => {
      socket.write("S");
      const secure = new TLSSocket(socket, { isServer: true, key: readFileSync(key), cert: readFileSync(cert) });
      pipeline(secure, createConnection(join(searchParams.get("host"), ".s.PGSQL.5432")), secure, () => {});
    }),
  );
  await once(front.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void front.close());
  const { databaseUrl } = settings();
  onTestFinished(() => void vi.stubEnv("DATABASE_URL", databaseUrl));
  function outcome(options) {
    vi.stubEnv("DATABASE_URL", `postgresql://postgres@127.0.0.1:${front.address().port}${pathname}?${options}`);
    return migrate().then(() => "works", String);
  }

  for (const options of [
    "sslmode=require&channel_binding=require",
    "sslmode=no-verify",
    `sslmode=verify-ca&sslrootcert=${cert}`,
  ])
    expect(await outcome(options), options).toBe("works");
  for (const options of [
    "sslmode=verify-full",
    "sslmode=require&sslrootcert=system",
    `sslmode=verify-full&sslrootcert=${cert}`,
  ])
    expect(await outcome(options), options).toContain("or use sslmode=require");
});
