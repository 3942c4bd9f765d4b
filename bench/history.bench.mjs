// Measures what versions of a large workspace take to store and to read. See docs/performance.md.
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";

const RESOURCES = 1000;
const VERSIONS = [100, 1000];
const TIMINGS = 31;
const SERVICES = [
  "startup",
  "database/client",
  "access/authorize",
  "workspaces/workspaces",
  "search/search",
  "history/testing",
  "history/versions",
  "history/compare",
];

const outfile = join(import.meta.dirname, "../dist/bench/history.js");
const contents = SERVICES.map((name) => `export * from "@/lib/server/${name}";`).join("\n");
await build({
  stdin: { contents, resolveDir: join(import.meta.dirname, "..") },
  tsconfig: join(import.meta.dirname, "../tsconfig.json"),
  outfile,
  bundle: true,
  packages: "external",
  platform: "node",
  format: "esm",
});

const data = mkdtempSync(join(tmpdir(), "plandock-bench-"));
process.on("exit", () => rmSync(data, { recursive: true })).on("SIGINT", () => process.exit(130));
Object.assign(process.env, { PLANDOCK_DATA: data, DATABASE_URL: "", PLANDOCK_LOG_LEVEL: "warn" });
const server = await import(pathToFileURL(outfile));
await server.openData();
const admin = await server.db().user.create({ data: { email: "admin@example.com", name: "admin", role: "admin" } });
await server.createWorkspace(await server.authorize(admin, "server.create-workspace", {}), "app");

/** Small, so that what every version costs besides its records weighs the most. */
const record = (index, release) =>
  server.newRecord(`docker_container.web[${index}]`, {
    id: `${index}-${release}`.padEnd(64, "0"),
    name: `web-${index}`,
    image: `nginx:1.${release}`,
    ports: [{ internal: 80, external: 10_000 + index }],
  });

async function megabytes() {
  await server.db().$executeRaw`VACUUM`;
  await server.db().$queryRaw`PRAGMA wal_checkpoint(TRUNCATE)`;
  return statSync(server.databaseFile()).size / 1e6;
}

async function median(work) {
  const times = [];
  while (times.length < TIMINGS) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return times.sort((one, other) => one - other)[TIMINGS >> 1];
}

async function timeReads(serial) {
  const [grant, everywhere] = [
    await server.authorize(admin, "workspace.read", { workspace: "app" }),
    await server.authorize(admin, "server.read", {}),
  ];
  return {
    "the history's first page": await median(() => server.listVersions(grant, 1)),
    "comparing two versions 50 apart": await median(() =>
      server.compareVersions(grant, { from: serial - 50, to: serial }),
    ),
    "comparing the first with the last": await median(() => server.compareVersions(grant, { from: 1, to: serial })),
    "a search for a port": await median(() => server.search(everywhere, "10500")),
  };
}

const empty = await megabytes();
const records = Array.from({ length: RESOURCES }, (_, index) => record(index, 1));
await server.addVersion("app", admin, records);
const first = (await megabytes()) - empty;

const reads = [];
for (let serial = 2; serial <= VERSIONS.at(-1); serial++) {
  records[serial % RESOURCES] = record(serial % RESOURCES, serial);
  await server.addVersion("app", admin, records);
  if (VERSIONS.includes(serial)) reads.push(await timeReads(serial));
}
const all = (await megabytes()) - empty;

console.log(
  `One version takes ${first.toFixed(2)} MB, and ${VERSIONS.at(-1)} take ${all.toFixed(2)} MB: ${(all / first).toFixed(1)} times as much.\n`,
);
console.log(
  `| reading | ${VERSIONS.map((count) => `at ${count} versions`).join(" | ")} | ratio |\n| --- | --- | --- | --- |`,
);
for (const name of Object.keys(reads[0])) {
  const [few, many] = reads.map((times) => times[name]);
  console.log(`| ${name} | ${few.toFixed(1)} ms | ${many.toFixed(1)} ms | ${(many / few).toFixed(1)} |`);
}
await server.db().$disconnect();
