// Large things: `npm run bench -- size [logs] [values] [uploads] [lock] [sqlite] [postgres]`. See docs/performance.md.
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { loadavg } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import pg from "pg";
import { startPostgres } from "../e2e/lab/postgres.mjs";
import { labName, startLab, stopLab } from "../scripts/lab.mjs";
import { build } from "../scripts/setup.mjs";
import { bundleServices } from "./services.mjs";
import { check, inWorker, MAIN, MB, range, withServer } from "./size-server.mjs";
import { uploads } from "./size-uploads.mjs";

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

  uploads,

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
      for (const work of [parts[name]].flat()) {
        // What the build or the last server wrote would otherwise reach the disk during this one's work.
        execFileSync("sync");
        await withServer(postgres, work);
      }
    }
  } finally {
    if (postgres) postgres.stop();
  }
}
