// Measures what health costs an idle server, and Workspaces at two sizes. See docs/performance.md.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { loadavg } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import Dockerode from "dockerode";
import { sessionOf } from "../e2e/browser/actions.mjs";
import { startServer } from "../e2e/browser/server.mjs";
import { LAB, labName, startLab, stopLab } from "../scripts/lab.mjs";
import { build } from "../scripts/setup.mjs";
import { bundleServices, openServices } from "./services.mjs";

const [FEW, MANY, EACH] = [10, 200, 5];
const [WARM_UPS, TIMINGS] = [30, 31];
const IMAGE = "alpine:3.22";
const SERVICES = [
  ...["startup", "database/client", "access/authorize", "workspaces/workspaces"],
  ...["history/testing", "health/workloads"],
];

const options = { running: { type: "string", default: "200" }, seconds: { type: "string", default: "60" } };
const { values } = parseArgs({ options });
const [running, seconds] = [Number(values.running), Number(values.seconds)];

/** Real containers, whose records are written straight into state: 200 applies would take most of the time. */
async function addWorkspace(services, engine, admin, index) {
  const name = `app-${index}`;
  await services.createWorkspace(await services.authorize(admin, "server.create-workspace", {}), name);
  async function addContainer(_, place) {
    const attributes = { name: `${name}-${place}`, image: IMAGE, start: place * MANY + index < running };
    const settings = { Image: IMAGE, Cmd: ["sleep", "infinity"], HostConfig: { NetworkMode: "none" } };
    const container = await engine.createContainer({ name: attributes.name, ...settings });
    if (attributes.start) await container.start();
    const record = services.newRecord(`docker_container.part[${place}]`, { ...attributes, id: container.id });
    return { ...record, objectId: `docker_container ${container.id}` };
  }
  await services.addVersion(name, admin, await Promise.all(Array.from({ length: EACH }, addContainer)));
}

async function medianMs(url, headers) {
  const times = [];
  while (times.length < WARM_UPS + TIMINGS) {
    const start = performance.now();
    const response = await fetch(url, { headers, redirect: "manual" });
    await response.arrayBuffer();
    if (response.status !== 200) throw new Error(`${url} answered ${response.status}.`);
    times.push(performance.now() - start);
  }
  return times.slice(WARM_UPS).sort((one, other) => one - other)[TIMINGS >> 1];
}

/** Of the web process and its worker together. Linux counts in hundredths of a second. */
async function percentOfCore(pid) {
  const pids = [pid, Number(readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8"))];
  const ticks = () =>
    pids
      .flatMap((one) => readFileSync(`/proc/${one}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13))
      .reduce((sum, count) => sum + Number(count), 0);
  const before = ticks();
  await sleep(seconds * 1000);
  return (ticks() - before) / seconds;
}

delete process.env.DATABASE_URL;
await build();
await bundleServices("health", SERVICES);
const lab = labName("bench");
const host = (process.env.DOCKER_HOST = startLab(lab));
process.on("exit", () => stopLab(lab)).on("SIGINT", () => process.exit(130));
execFileSync(LAB, ["exec", lab, "docker", "pull", "--quiet", IMAGE]);
const engine = new Dockerode({ socketPath: host.replace("unix://", "") });

const server = await startServer();
try {
  const session = await sessionOf(server.url, server.addUser("admin"));
  const services = await openServices("health", server.data);
  const { db } = services;
  const admin = await db().user.findFirst();
  const pageMs = [];
  for (const [from, to] of [
    [0, FEW],
    [FEW, MANY],
  ]) {
    for (let index = from; index < to; index++) await addWorkspace(services, engine, admin, index);
    await services.fillWorkloads();
    while (await db().workload.count({ where: { outdated: true } })) await sleep(500);
    pageMs.push(await medianMs(`${server.url}/`, session));
  }
  const [few, many] = pageMs.map((ms) => ms.toFixed(1));
  console.log(`At a load average of ${loadavg()[0]}, with ${running} of ${MANY * EACH} containers running:`);
  console.log(`Workspaces: ${few} ms at ${FEW}, ${many} ms at ${MANY}; ratio ${(many / few).toFixed(2)}`);
  console.log(`An open page's poll: ${(await medianMs(`${server.url}/api/changes`, session)).toFixed(1)} ms`);

  // V8 goes on compiling and collecting for a while after the last request.
  await sleep(15_000);
  const following = await percentOfCore(server.pid);
  await db().queuedJob.deleteMany({ where: { kind: "follow" } });
  const without = await percentOfCore(server.pid);
  const [all, rest, health] = [following, without, following - without].map((percent) => percent.toFixed(1));
  console.log(`Idle: ${all}% of a core, and ${rest}% with no follower; health takes ${health}%`);
  await db().$disconnect();
} finally {
  await server.stop();
}
