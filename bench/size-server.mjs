// The server that the size benchmark measures, and how it reads a process's memory.
import { randomBytes } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { callAction, sessionOf } from "../e2e/browser/actions.mjs";
import { startServer, startWorker } from "../e2e/browser/server.mjs";
import { createDatabase } from "../e2e/lab/postgres.mjs";
import { openServices } from "./services.mjs";

export const MB = 1_000_000;
export const range = (length) => Array.from({ length }, (_, index) => index);

export const MAIN = ["main.tf", 'resource "terraform_data" "one" {}'];

export function check(holds, what) {
  if (!holds) throw new Error(`It does not hold that ${what}.`);
}

/** Reads a file of /proc, of a process that may just have ended. */
function readProc(path) {
  try {
    return readFileSync(`/proc/${path}`, "utf8");
  } catch {
    return "";
  }
}

const megabytes = (pid, field) =>
  Math.round((readProc(`${pid}/status`).match(`${field}:\\s*(\\d+)`)?.[1] ?? 0) * 0.001024);

/** Until the returned function is called, which gives the process's size before, its peak, and its largest child's. */
export function watchMemory(pid, { fromItsStart = false } = {}) {
  if (!fromItsStart) writeFileSync(`/proc/${pid}/clear_refs`, "5");
  const before = megabytes(pid, "VmRSS");
  let child = 0;
  const timer = setInterval(() => {
    for (const id of readProc(`${pid}/task/${pid}/children`).match(/\d+/g) ?? [])
      child = Math.max(child, megabytes(id, "VmHWM"));
  }, 20).unref();
  return () => (clearInterval(timer), { before, peak: megabytes(pid, "VmHWM"), child });
}

/** Gives `work` a web process, a worker, an admin and the workspace `app`. */
export async function withServer(postgres, work) {
  const env = {
    DATABASE_URL: postgres ? await createDatabase(postgres.url) : "",
    PLANDOCK_KEY: randomBytes(32).toString("hex"),
  };
  const server = await startServer(env, 0, ["--no-worker"]);
  const newWorker = () => startWorker({ ...env, PLANDOCK_DATA: server.data });
  const team = { server, env, worker: newWorker(), newWorker };
  try {
    const email = server.addUser("admin");
    const [api, session] = [server.apiAs(email, 100), await sessionOf(server.url, email)];
    await api.json("POST", "/workspaces", { name: "app" });
    async function plan(text, status) {
      const run = await api.plan("app", { "main.tf": text });
      check(run.status === status, `a plan is ${status}: ${JSON.stringify(run.diagnostics)}`);
      return run;
    }
    async function apply({ id, digest }) {
      await callAction(server.url, "approveRunAction", { runId: id, digest, acceptsDataLoss: true }, session);
      await api.json("POST", `/runs/${id}/apply`, {});
      const run = await api.settled(id);
      check(run.status === "applied", `a run is applied: ${JSON.stringify(run.diagnostics)}`);
      return run;
    }
    async function open(path, headers = session) {
      const response = await fetch(server.url + path, { headers, redirect: "manual" });
      check(response.ok, `${path} opens`);
      return response.text();
    }
    globalThis.plandockSingletons?.clear();
    team.services = await openServices("size", server.data, env);
    await work(Object.assign(team, { email, api, session, plan, apply, open }));
  } finally {
    await team.services?.db().$disconnect();
    await team.worker.stop();
    await server.stop();
  }
}

export async function inWorker({ worker }, what, work, options) {
  const memory = watchMemory(worker.pid, options);
  const result = await work();
  const { peak, child } = memory();
  console.log(`${what}: worker ${peak} MB, its evaluation ${child} MB`);
  return result;
}
