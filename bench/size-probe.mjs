// A thread that keeps asking a server for something small, and for its database's write lock, until it is told to stop.
import { setTimeout as sleep } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";
import Database from "better-sqlite3";
import pg from "pg";

const { url, headers, file, databaseUrl, lockNumber } = workerData;
let isStopped = false;

async function lockTester() {
  if (databaseUrl) {
    const client = new pg.Client(databaseUrl);
    await client.connect();
    return async () => (await client.query(`SELECT pg_try_advisory_xact_lock(${lockNumber}) AS free`)).rows[0].free;
  }
  const database = new Database(file, { timeout: 0 });
  return () => {
    try {
      return !!database.exec("BEGIN IMMEDIATE; COMMIT");
    } catch (error) {
      if (error.code.startsWith("SQLITE_BUSY")) return false;
      throw error;
    }
  };
}

async function request() {
  const response = await fetch(url, { headers });
  if (!response.ok) throw new Error(`The probe got a ${response.status}.`);
  await response.arrayBuffer();
}

/** The longest that `work` took. */
async function repeat(work, pause) {
  let longest = 0;
  for (; !isStopped; await sleep(pause)) {
    const start = performance.now();
    await work();
    longest = Math.max(longest, performance.now() - start);
  }
  return Math.round(longest);
}

const isFree = await lockTester();
await request();
parentPort.once("message", () => (isStopped = true)).postMessage("ready");
const [slowest, locked] = await Promise.all([
  repeat(request, 20),
  repeat(async () => {
    while (!(await isFree())) await sleep(2);
  }, 5),
]);
parentPort.postMessage({ slowest, locked });
