// Measures what the runs of a large workspace take to store, and its history to read. See docs/performance.md.
import { fork } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { copierOfLastRun, realRun } from "./history-runs.mjs";
import { bundleServices, openServices } from "./services.mjs";

const [FEW, MANY] = [100, 1000];
const TIMINGS = 15;
const WORKSPACE = "app";
const SERVICES = [
  ...["startup", "storage/blobs", "database/client", "access/authorize", "workspaces/workspaces", "search/search"],
  ...["history/versions", "history/compare", "uploads/manifest", "uploads/uploads", "accounts/users"],
  ...["queue/leases", "runs/create", "gate/approvals", "runs/apply", "runs/details"],
  ...["../worker/runs", "../worker/held-lease"],
];

const options = { real: { type: "string", default: "11" }, read: { type: "string" } };
const { values } = parseArgs({ options });

function open(data) {
  process.env.DOCKER_HOST = "";
  return openServices("history", data);
}

const readings = {
  "the history's first page": (server, { grant }) => server.listVersions(grant, 1),
  "comparing two versions 50 apart": (server, { grant, serial }) =>
    server.compareVersions(grant, { from: serial - 50, to: serial }),
  "comparing the first with the last": (server, { grant, serial }) =>
    server.compareVersions(grant, { from: 1, to: serial }),
  "a search for a name": (server, { everywhere }) => server.search(everywhere, "svc_0500"),
};

/** Each size has a database and a process of its own, which times a reading when it is asked to. */
async function serveReadings(data) {
  const server = await open(data);
  const admin = await server.db().user.findFirst();
  const grant = await server.authorize(admin, "workspace.read", { workspace: WORKSPACE });
  const everywhere = await server.authorize(admin, "server.read", {});
  process.on("message", async (name) => {
    const start = performance.now();
    await readings[name](server, { grant, everywhere, serial: grant.workspace.serial });
    process.send(performance.now() - start);
  });
  process.send("ready");
}

async function timeReadings(folders) {
  const readers = folders.map((folder) => fork(fileURLToPath(import.meta.url), ["--read", folder]));
  await Promise.all(readers.map((reader) => once(reader, "message")));
  console.log(`\n| reading | at ${FEW} versions | at ${MANY} versions | ratio |\n| --- | --- | --- | --- |`);
  for (const name of Object.keys(readings)) {
    const times = readers.map(() => []);
    while (times[0].length < TIMINGS) {
      for (const [index, reader] of readers.entries()) {
        reader.send(name);
        times[index].push(...(await once(reader, "message")).slice(0, 1));
      }
    }
    const [few, many] = times.map((all) => all.sort((one, other) => one - other)[TIMINGS >> 1]);
    console.log(`| ${name} | ${few.toFixed(1)} ms | ${many.toFixed(1)} ms | ${(many / few).toFixed(1)} |`);
  }
  for (const reader of readers) reader.kill();
}

async function fill(early, data) {
  const server = await open(data);
  const admin = await server.db().user.create({ data: { email: "admin@example.com", name: "admin", role: "admin" } });
  await server.storePassword(server.db(), admin.id, "no password matches this");
  await server.createWorkspace(await server.authorize(admin, "server.create-workspace", {}), WORKSPACE);
  async function size() {
    await server.db().$executeRaw`VACUUM`;
    await server.db().$queryRaw`PRAGMA wal_checkpoint(TRUNCATE)`;
    return statSync(server.databaseFile()).size;
  }

  const real = Math.min(Math.max(Number(values.real), 3), MANY);
  const sizes = { 0: await size() };
  let copy;
  for (let number = 1; number <= MANY; number++) {
    if (number > real) copy ??= await copierOfLastRun(server);
    await (copy ? server.transaction((tx) => copy(tx, number)) : realRun(server, admin, WORKSPACE, number));
    if ([1, 2, real, FEW, MANY].includes(number)) sizes[number] = await size();
    if (number === FEW) cpSync(data, early, { recursive: true });
  }
  await server.db().$disconnect();

  const [first, all] = [1, MANY].map((number) => (sizes[number] - sizes[0]) / 1e6);
  const each = (from, to) => `${((sizes[to] - sizes[from]) / (to - from) / 1000).toFixed(1)} kB each`;
  console.log(
    `The first run takes ${first.toFixed(2)} MB, and ${MANY} take ${all.toFixed(2)} MB: ${(all / first).toFixed(1)} times as much.`,
  );
  console.log(
    `Real runs 3 to ${real} take ${each(2, real)}.`,
    real < MANY ? `The copies take ${each(real, MANY)}.` : "",
  );
}

if (values.read) await serveReadings(values.read);
else {
  await bundleServices("history", SERVICES);
  const scratch = mkdtempSync(join(tmpdir(), "plandock-bench-"));
  process.on("exit", () => rmSync(scratch, { recursive: true })).on("SIGINT", () => process.exit(130));
  const folders = [FEW, MANY].map((count) => join(scratch, String(count)));
  await fill(...folders);
  await timeReadings(folders);
}
