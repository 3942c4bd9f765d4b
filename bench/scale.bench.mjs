// Times every page with 10 runs and with 100,000, on SQLite and on PostgreSQL. See docs/performance.md.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { hashPassword } from "better-auth/crypto";
import pg from "pg";
import { sessionOf } from "../e2e/browser/actions.mjs";
import { PLANDOCK } from "../e2e/browser/server.mjs";
import { createDatabase, startPostgres } from "../e2e/lab/postgres.mjs";
import { build } from "../scripts/setup.mjs";
import { fill, makeTemplate, SERVICES, SIZES } from "./scale-data.mjs";
import { bundleServices, openServices } from "./services.mjs";

const [MOST_KB, MOST_RATIO] = [500, 2];
const WARM_UPS = 3;

const options = { only: { type: "string" }, timings: { type: "string", default: "21" } };
const { values } = parseArgs({ options });
const timings = Number(values.timings);

/** Adopt asks a Docker host, and these servers have none. */
const pages = readdirSync("app/(dashboard)", { recursive: true, encoding: "utf8" })
  .filter((file) => file.endsWith("page.tsx") && !file.includes("adopt"))
  .map((file) => `/${file}`.replace(/\/?page\.tsx$/, "") || "/")
  .sort();
const PATHS = [
  ...pages,
  ...["/runs/[applied]", "/?q=app", "/?show=waiting", "/resources?q=nginx", "/audit?person=nobody"],
  ...["/api/changes", "/api/changes/waiting", "/api/search?q=web-1", "/api/choices?q=app", "/api/v1/workspaces"],
  ...[
    "image=nginx",
    "image=redis",
    ...["name", "workspace", "host", "image", "uptime", "restarts"].map((key) => `sort=${key}`),
  ].map((query) => `/resources?${query}`),
  ...["/api/search?q=8080", "/api/search?q=80", "/api/search?q=stopped", "/api/footprints?host=[host]"],
  ...["runs", "states"].map((list) => `/api/v1/workspaces/[name]/${list}`),
];

async function serve(data, databaseUrl) {
  const env = { ...process.env, DATABASE_URL: databaseUrl };
  const child = spawn(process.execPath, [PLANDOCK, "serve", "--port", "0", "--no-worker", "--data", data], { env });
  process.on("exit", () => child.kill());
  let log = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (log += text));
  while (!/Plandock is at \S+?,?\s/.test(log)) {
    if (child.exitCode !== null) throw new Error(`The server did not start:\n${log}`);
    await sleep(50);
  }
  return {
    url: log.match(/Plandock is at (\S+?),?\s/)[1],
    log: () => log,
    stop: () => (child.kill(), once(child, "exit")),
  };
}

async function onPostgres(postgres, data) {
  const url = await createDatabase(postgres.url);
  const env = { ...process.env, DATABASE_URL: url };
  execFileSync(process.execPath, [PLANDOCK, "admin", "restore", join(data, "plandock.db"), "--data", data], { env });
  // Autovacuum would have done this long before a real server had so many runs.
  const client = new pg.Client(url);
  await client.connect();
  await client.query("VACUUM ANALYZE").finally(() => client.end());
  return url;
}

async function load({ url, log, sample, sessions }, person, path) {
  const names = { ...sample, name: "app-0", id: sample.planned };
  const start = performance.now();
  const response = await fetch(url + path.replace(/\[(\w+)\]/, (_, name) => names[name]), {
    headers: { ...sessions[person], "Accept-Encoding": "identity" },
    redirect: "manual",
  });
  const { byteLength } = await response.arrayBuffer();
  const isHidden = person === "member" && /\/(settings|audit|footprints)/.test(path);
  if (response.status !== (!isHidden ? 200 : path.startsWith("/api") ? 403 : 404))
    throw new Error(`${path} answered ${response.status}.\n${log()}`);
  return isHidden ? undefined : { ms: performance.now() - start, kB: byteLength / 1000 };
}

/** The two sizes take turns, so that whatever else the machine does weighs on both. */
async function compare(servers, person, path) {
  const loads = servers.map(() => []);
  while (loads[0].length < WARM_UPS + timings)
    for (const [index, server] of servers.entries()) {
      const result = await load(server, person, path);
      if (!result) return undefined;
      loads[index].push(result);
    }
  const [few, many] = loads.map((all) => all.slice(WARM_UPS).sort((one, other) => one.ms - other.ms)[timings >> 1]);
  return { few: few.ms, many: many.ms, ratio: many.ms / few.ms, kB: many.kB };
}

async function measure(database, installations, urlOf) {
  const servers = [];
  for (const { data, sample } of installations) {
    const server = await serve(data, await urlOf(data));
    const sessions = {};
    for (const person of ["admin", "member"]) sessions[person] = await sessionOf(server.url, `${person}@example.com`);
    servers.push({ ...server, sample, sessions });
  }
  for (const path of PATHS) for (const server of servers) await load(server, "admin", path);

  console.log(
    `\n| ${database} | admin: 10 runs, 100,000 (ms) | ratio | member (ms) | ratio | kB |\n${"| --- ".repeat(6)}|`,
  );
  const misses = [];
  for (const path of PATHS) {
    const both = [await compare(servers, "admin", path), await compare(servers, "member", path)];
    const cells = both.map((one) =>
      one ? `${one.few.toFixed(0)}, ${one.many.toFixed(0)} | ${one.ratio.toFixed(1)}` : " | ",
    );
    const kB = Math.max(...both.map((one) => one?.kB ?? 0));
    console.log(`| \`${path}\` | ${cells.join(" | ")} | ${kB.toFixed(0)} |`);
    if (kB >= MOST_KB || both.some((one) => one?.ratio > MOST_RATIO)) misses.push(path);
  }
  console.log(
    `\nOver ${MOST_KB} kB or ${MOST_RATIO} times, at a load average of ${loadavg()[0]}: ${misses.join(", ") || "none"}.`,
  );
  await Promise.all(servers.map(({ stop }) => stop()));
}

await build();
await bundleServices("scale", SERVICES);
const scratch = mkdtempSync(join(tmpdir(), "plandock-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true })).on("SIGINT", () => process.exit(130));
process.env.DOCKER_HOST = "";
const services = await openServices("scale", join(scratch, "template"));
await makeTemplate({ ...services, hashPassword });
await services.db().$disconnect();
const installations = Object.entries(SIZES).map(([size, workspaces]) => {
  const data = join(scratch, size);
  cpSync(join(scratch, "template"), data, { recursive: true });
  return { data, sample: fill(join(data, "plandock.db"), workspaces, services.named) };
});

if (values.only !== "postgresql") await measure("SQLite", installations, () => "");
if (values.only !== "sqlite") {
  const postgres = startPostgres();
  process.on("exit", postgres.stop);
  await measure("PostgreSQL", installations, (data) => onPostgres(postgres, data));
}
