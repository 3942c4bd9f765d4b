import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const PASSWORD = "correct horse battery";

/** The checkout's command, unless the suite has installed the package. */
export const PLANDOCK = process.env.PLANDOCK_BIN ?? resolve("bin/plandock.js");

/** Only the tests that are about the watch wait for one. */
const NO_WATCH = { PLANDOCK_WATCH_SECONDS: "0" };

/** `plandock serve` on an empty data folder, and by default a free port. */
export async function startServer(env = {}, port = 0, flags = []) {
  const data = mkdtempSync(join(tmpdir(), "plandock-data-"));
  const options = { cwd: tmpdir(), env: { ...process.env, ...NO_WATCH, ...env } };
  const child = spawn(process.execPath, [PLANDOCK, "serve", "--port", String(port), "--data", data, ...flags], options);
  const exited = once(child, "exit");
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (log += text));
  while (!/welcome\?token=\S+\s/.test(log)) {
    if (child.exitCode !== null) throw new Error(`The server did not start:\n${log}`);
    await sleep(50);
  }
  const url = log.match(/Plandock is at (\S+),/)[1];
  const admin = (args, input = "") =>
    execFileSync(process.execPath, [PLANDOCK, "admin", ...args, "--data", data], {
      ...options,
      input,
      encoding: "utf8",
    }).trim();

  return {
    url,
    data,
    pid: child.pid,
    setupLink: log.match(/\S+welcome\?token=\S+/)[0],
    log: () => log,
    admin,
    /** Adds ROLE@example.com, or the given email. */
    addUser(role, email = `${role}@example.com`) {
      admin(["add-user", email, "--role", role], PASSWORD);
      return email;
    },
    apiAs: (email, pollMs = 300) => apiClient(url, admin(["add-token", email]), pollMs),
    async stop() {
      child.kill();
      await exited;
      rmSync(data, { recursive: true });
    },
  };
}

export function apiClient(url, token, pollMs) {
  const send = (method, path, body) =>
    fetch(`${url}/api/v1${path}`, {
      method,
      headers: { Authorization: `Bearer ${token}` },
      body: body instanceof FormData ? body : JSON.stringify(body),
    });
  async function json(method, path, body) {
    const response = await send(method, path, body);
    if (!response.ok) throw new Error(`${method} ${path} gave ${response.status}: ${await response.text()}`);
    return response.json();
  }
  /** The run, once no worker is busy with it. */
  async function settled(id) {
    for (; ; await sleep(pollMs)) {
      const run = await json("GET", `/runs/${id}`);
      if (!["queued", "planning", "applying", "stopping"].includes(run.status)) return run;
    }
  }
  const formOf = (files, fields = {}) => {
    const form = new FormData();
    for (const [path, content] of Object.entries(files)) form.append("files", new Blob([content]), path);
    for (const [name, value] of Object.entries(fields)) form.append(name, value);
    return form;
  };
  return {
    token,
    send,
    json,
    settled,
    formOf,
    plan: async (workspace, files, fields = {}) =>
      settled((await json("POST", `/workspaces/${workspace}/runs`, formOf(files, fields))).id),
  };
}

export function startWorker(env) {
  const child = spawn(process.execPath, [PLANDOCK, "worker"], {
    cwd: tmpdir(),
    env: { ...process.env, ...NO_WATCH, ...env },
    stdio: ["ignore", "inherit", "pipe"],
  });
  const exited = once(child, "exit");
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  return { pid: child.pid, log: () => log, stop: (signal) => (child.kill(signal), exited) };
}
