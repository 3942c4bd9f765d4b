// Large things: `npm run bench -- size [logs] [values] [uploads] [lock] [sqlite] [postgres]`. See docs/performance.md.
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { loadavg } from "node:os";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { createGzip } from "node:zlib";
import Database from "better-sqlite3";
import pg from "pg";
import { pack } from "tar-stream";
import { callAction, sessionOf } from "../e2e/browser/actions.mjs";
import { startServer, startWorker } from "../e2e/browser/server.mjs";
import { createDatabase, startPostgres } from "../e2e/lab/postgres.mjs";
import { labName, startLab, stopLab } from "../scripts/lab.mjs";
import { build } from "../scripts/setup.mjs";
import { bundleServices, openServices } from "./services.mjs";

const MB = 1_000_000;
const range = (length) => Array.from({ length }, (_, index) => index);

function check(holds, what) {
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
function watchMemory(pid, { fromItsStart = false } = {}) {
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
async function withServer(postgres, work) {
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

async function inWorker({ worker }, what, work, options) {
  const memory = watchMemory(worker.pid, options);
  const result = await work();
  const { peak, child } = memory();
  console.log(`${what}: worker ${peak} MB, its evaluation ${child} MB`);
  return result;
}

/** Makes the job's record, and the output that repeats its log, as release 0.1.0 stored them. */
async function storeAsOldRelease({ db, readFull, readRedacted, seal }, log) {
  const [{ recordHash }, { outputsHash }] = [
    await db().resourceRevision.findFirst(),
    await db().stateVersion.findFirst(),
  ];
  const [record, outputs] = (await readFull([recordHash, outputsHash])).map(String);
  const [[view], { concealedPaths, ...old }] = [await readRedacted([recordHash]), JSON.parse(record)];
  const shown = { kind: "string", text: log };
  const entries = view.attributes.entries.map(([name, value]) => [name, name === "container_logs" ? shown : value]);
  const store = (hash, full, redacted) =>
    db().blob.updateMany({
      where: { hash },
      data: { sealed: seal(full), redacted: JSON.stringify(redacted), baseHash: null, series: null },
    });
  const withLog = (json) => json.replace(JSON.stringify(old.attributes.container_logs), () => JSON.stringify(log));
  await store(recordHash, withLog(JSON.stringify(old)), { ...view, attributes: { ...view.attributes, entries } });
  await store(outputsHash, withLog(outputs), { kind: "object", entries: [["log", shown]] });
  await db().run.updateMany({ data: { hasOldCopies: true } });
}

const withValue = (length, end) => `locals {
  block = join("", [for line in range(1000) : format("%49d\\n", line)])
  text  = "\${join("", [for _ in range(${length / 50_000 - 1}) : local.block])}${end}"
}
resource "terraform_data" "text" { input = local.text }
output "text" { value = local.text }`;

/** A recorded plan for AWS, with its changes repeated in ever more modules. */
function externalPlan(bytes) {
  const plan = JSON.parse(readFileSync("e2e/external-plans/recorded/aws-after.terraform.json", "utf8"));
  const changes = plan.resource_changes;
  const copies = range(Math.ceil(bytes / JSON.stringify(changes).length)).flatMap((copy) =>
    changes.map(({ address, previous_address, ...change }) => ({
      ...change,
      address: `module.copy[${copy}].${address}`,
    })),
  );
  return JSON.stringify({ ...plan, resource_changes: [...changes, ...copies] });
}

function formOf(files, field = "files") {
  const form = new FormData();
  for (const [path, content] of files) form.append(field, new Blob([content]), path);
  return form;
}

const MAIN = ["main.tf", 'resource "terraform_data" "one" {}'];
const manyFiles = () => [MAIN, ...range(4500).map((index) => [`site/${index % 50}/${index}.bin`, randomBytes(20_000)])];

async function archiveOf(files) {
  const tar = pack();
  for (const [name, content] of files) tar.entry({ name }, content);
  tar.finalize();
  return [["upload.tar.gz", await buffer(tar.pipe(createGzip({ level: 0 })))]];
}

const parts = {
  async logs(team) {
    const { plan, apply, api } = team;
    const line = "x".repeat(99);
    const job = `resource "docker_container" "job" {
  name     = "job-${randomBytes(4).toString("hex")}"
  image    = "alpine:3.22"
  command  = ["sh", "-c", "yes ${line} | head -c ${100 * MB}"]
  attach   = true
  logs     = true
  must_run = false
}
output "log" { value = docker_container.job.container_logs }`;
    const run = await inWorker(team, "A job prints 100 MB", async () => apply(await plan(job, "planned")));
    check(
      run.diagnostics.some(({ summary }) => summary === "The log was cut"),
      "the run says that the log was cut",
    );
    await inWorker(team, "The next plan", () => plan(job, "unchanged"));

    await team.worker.stop();
    const log = `${line}\n`.repeat(MB);
    await storeAsOldRelease(team.services, log);
    const start = performance.now();
    team.worker = team.newWorker();
    async function upgrade() {
      await plan(job, "unchanged");
      while (await team.services.db().run.count({ where: { hasOldCopies: true } })) await sleep(100);
    }
    await inWorker(team, "A worker starts on such a state of 0.1.0, and plans", upgrade, { fromItsStart: true });
    console.log(`That took ${((performance.now() - start) / 1000).toFixed(1)} s`);
    const { resources, outputs } = await api.json("GET", "/workspaces/app/states/1");
    check(resources[0].instances[0].attributes.container_logs === log, "the state still has the whole log");
    check(outputs.log.value === log, "the output still has the whole log");
  },

  async values(team) {
    const { plan, apply, api, open } = team;
    await api.send("PUT", "/workspaces/app/variables/long", { value: "v".repeat(MB) });
    await apply(await plan(withValue(5 * MB, "first"), "planned"));
    const { id } = await inWorker(team, "A 5 MB attribute changes", async () =>
      apply(await plan(withValue(5 * MB, "second"), "planned")),
    );
    const pages = [
      ...[`/runs/${id}`, `/api/runs/${id}/review?part=details`, "/api/workspaces/app/comparison?part=details"],
      ...["", "/resources", "/resources?address=terraform_data.text", "/history", "/history/compare", "/variables"].map(
        (path) => `/workspaces/app${path}`,
      ),
    ];
    for (const path of pages)
      console.log(`${Math.round((await open(path)).length / 1000)} kB ${path.replace(id, "ID")}`);
    await inWorker(team, "One at the limit of 8 MB", async () =>
      apply(await plan(withValue(8 * MB, "third"), "planned")),
    );
    await inWorker(team, "The next plan", () => plan(withValue(8 * MB, "third"), "unchanged"));
    await inWorker(team, "One of 50 MB is refused", () => plan(withValue(50 * MB, ""), "failed"));
  },

  async uploads({ server, env, api, session, services, worker }) {
    const bearer = { Authorization: `Bearer ${api.token}` };
    async function post(path, headers, body) {
      const response = await fetch(server.url + path, { method: "POST", headers, body });
      check(response.ok, `${path} takes it: ${response.ok || (await response.text())}`);
      return (await response.json()).id;
    }
    async function byApi(form) {
      const { status } = await api.settled(await post("/api/v1/workspaces/app/runs", bearer, form));
      check(status === "planned", "it is planned");
    }
    let base;
    const byPage = async (form, query = "") => (base = await post(`/api/uploads?workspace=app${query}`, session, form));
    async function measure(what, send, form) {
      const workerData = {
        ...{ url: `${server.url}/api/v1/workspaces/app`, headers: bearer },
        ...{ file: join(server.data, "plandock.db"), databaseUrl: env.DATABASE_URL, lockNumber: services.WRITE_LOCK },
      };
      const probe = new Worker(new URL("size-probe.mjs", import.meta.url), { workerData });
      await once(probe, "message");
      const [web, working, start] = [watchMemory(server.pid), watchMemory(worker.pid), performance.now()];
      await send(form);
      const [{ before, peak, child }, seconds] = [web(), (performance.now() - start) / 1000];
      probe.postMessage("stop");
      const [{ slowest, locked }] = await once(probe, "message");
      await probe.terminate();
      console.log(
        `${what}: ${seconds.toFixed(1)} s; web ${before} + ${peak - before} MB, its child ${child} MB, worker ${working().peak} MB; slowest request ${slowest} ms; longest wait for the write lock ${locked} ms`,
      );
    }
    // A route's first request loads its code.
    await byApi(formOf([MAIN]));
    await byPage(formOf([MAIN]));
    const oneFile = () => [MAIN, ["large.bin", randomBytes(90 * MB)]];
    await measure("API, an archive with one large file", byApi, formOf(await archiveOf(oneFile())));
    await measure("API, 4,500 files", byApi, formOf(manyFiles()));
    await measure("New run, an archive of 4,500 files", byPage, formOf(await archiveOf(manyFiles())));
    await measure("New run, one large file", byPage, formOf(oneFile()));
    await measure(
      "New run, an edit of that",
      (form) => byPage(form, `&base=${base}`),
      formOf([["main.tf", "locals {}"]]),
    );
    await measure("An external plan of 14 MB", byApi, formOf([["plan.json", externalPlan(14 * MB)]], "plan"));
  },

  async lock({ server, env, email, api, plan, open, services }) {
    const { id } = await plan(MAIN[1], "planned");
    const bearer = { Authorization: `Bearer ${server.apiAs(email).token}` };
    const reads = [["/"], [`/runs/${id}`], ["/workspaces/app"], ["/api/health"], [`/api/v1/runs/${id}`, bearer]];
    async function slowestRead(rounds) {
      let slowest = 0;
      for (const read of range(rounds).flatMap(() => reads)) {
        const start = performance.now();
        await open(...read);
        slowest = Math.max(slowest, performance.now() - start);
      }
      return Math.round(slowest);
    }
    await slowestRead(1);
    const unlocked = await slowestRead(4);

    // Reading these now makes a write of each.
    await services.db().apiToken.updateMany({ data: { lastUsedAt: null } });
    await services.db().session.updateMany({ data: { expiresAt: new Date(Date.now() + 3600_000) } });
    const other = env.DATABASE_URL ? new pg.Client(env.DATABASE_URL) : new Database(join(server.data, "plandock.db"));
    if (env.DATABASE_URL)
      await other.connect().then(() => other.query(`SELECT pg_advisory_lock(${services.WRITE_LOCK})`));
    else other.exec("BEGIN IMMEDIATE");
    const write = api.json("POST", "/workspaces", { name: "waits" });
    const locked = await slowestRead(4).finally(() => (env.DATABASE_URL ? other.end() : other.close()));
    await write;
    console.log(`The slowest of 20 reads: ${unlocked} ms, and ${locked} ms while another process has the write lock`);
  },
};

const DATABASES = ["sqlite", "postgres"];
const [names, asked] = [[...Object.keys(parts), ...DATABASES], process.argv.slice(2)];
const unknown = asked.find((name) => !names.includes(name));
if (unknown) throw new Error(`There is no part ${unknown}. There are: ${names.join(", ")}.`);
const chosen = (all) => (all.some((name) => asked.includes(name)) ? all.filter((name) => asked.includes(name)) : all);

delete process.env.DATABASE_URL;
await build();
await bundleServices("size", ["startup", "database/client", "database/postgres", "storage/blobs", "storage/vault"]);
if (chosen(Object.keys(parts)).includes("logs")) {
  const lab = labName("bench");
  process.env.DOCKER_HOST = startLab(lab);
  process.on("exit", () => stopLab(lab)).on("SIGINT", () => process.exit(130));
}
for (const database of chosen(DATABASES)) {
  const postgres = database === "postgres" && startPostgres();
  try {
    for (const name of chosen(Object.keys(parts))) {
      console.log(`\n${name} on ${database}, at a load average of ${loadavg()[0]}`);
      // What the build or the last part wrote would otherwise reach the disk during this one.
      execFileSync("sync");
      await withServer(postgres, parts[name]);
    }
  } finally {
    if (postgres) postgres.stop();
  }
}
