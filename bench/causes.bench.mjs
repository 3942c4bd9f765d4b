// Times a plan on the server with causes and without: `npm run bench -- causes [WORKLOAD:SIZE…]`. See docs/performance.md.
import { execFileSync } from "node:child_process";
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { setTimeout } from "node:timers/promises";
import { compileAhead } from "../scripts/compile-ahead.mjs";
import { bundleServices, openServices } from "./services.mjs";

const ROUNDS = 21;
const SPARE_MS = 600;
/** Each is an edit to one line that most instances read. */
const EDITS = { language: ['"platform"', '"payments"'], chain: ['["n0"]', '["edited"]'] };
const workloads = process.argv.length > 2 ? process.argv.slice(2) : ["language:1000", "chain:1000", "language:10000"];

const home = join(import.meta.dirname, "..");
const folder = mkdtempSync(join(tmpdir(), "plandock-bench-"));

/** A copy of the build whose evaluations keep no workings, read no earlier run and look for no causes. */
function buildWithoutCauses() {
  const copy = join(folder, "build");
  for (const name of ["bin", "dist", "package.json"]) cpSync(join(home, name), join(copy, name), { recursive: true });
  for (const name of ["node_modules", "prisma"]) symlinkSync(join(home, name), join(copy, name));
  let text = readFileSync(join(copy, "dist/cli.js"), "utf8");
  for (const [found, replacement] of [
    [/^function findCauses\(.*\{$/m, "$& return {};"],
    [/^function earlierInputs\(.*\{$/m, "$& return new Map();"],
    [/new Workings\(.*\);$/m, "undefined;"],
  ]) {
    if (!found.test(text)) throw new Error(`The build has nothing like ${found}.`);
    text = text.replace(found, replacement);
  }
  writeFileSync(join(copy, "dist/cli.js"), text);
  compileAhead(join(copy, "dist"), "cli");
  return copy;
}

await bundleServices("causes", [
  ...["startup", "database/client", "access/authorize", "workspaces/workspaces", "uploads/uploads", "runs/create"],
  ...["runs/details", "gate/approvals", "runs/apply", "queue/leases", "accounts/users"],
  ...["../worker/held-lease", "../worker/runs", "../worker/processes"],
]);
const server = await openServices("causes", join(folder, "data"));
const admin = await server.db().user.create({ data: { email: "admin@example.com", name: "Admin", role: "admin" } });
await server.storePassword(server.db(), admin.id, "no password matches this");
const may = (permission, target = {}) => server.authorize(admin, permission, target);
const work = async (runId) =>
  server.holding(await server.claimJob({ runId }), (held) => server.workOn(held, new AbortController().signal));

async function plan(workspace, files, build = home) {
  const planner = await may("workspace.plan", { workspace });
  const { id: uploadId } = await server.createUpload(planner, files);
  const { id: runId } = await server.createRun(planner, server.newRunSchema.parse({ uploadId }));
  // As in a worker, the evaluation's process is waiting.
  const idle = new AbortController();
  process.env.PLANDOCK_HOME = build;
  server.keepSpareProcess(idle.signal);
  await setTimeout(SPARE_MS);
  const start = performance.now();
  await work(runId);
  const milliseconds = performance.now() - start;
  idle.abort();
  const { causes } = await server.readReview(await may("run.read", { runId }));
  return { runId, milliseconds, explained: Object.keys(causes).length };
}

async function apply(workspace, files) {
  await server.createWorkspace(await may("server.create-workspace"), workspace);
  const { runId } = await plan(workspace, files);
  const approver = await may("run.approve", { runId });
  await server.approveRun(approver, { digest: approver.run.digest, acceptsDataLoss: false });
  await server.applyRun(await may("run.apply", { runId }));
  await work(runId);
}

function filesOf(kind, size, edit = (text) => text) {
  const source = mkdtempSync(join(folder, kind));
  execFileSync(process.execPath, [join(import.meta.dirname, "workload.mjs"), kind, size, source]);
  const paths = readdirSync(source, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
  const fileAt = (path) => ({ content: Buffer.from(edit(readFileSync(path, "utf8"))), mode: 0o644 });
  return new Map(paths.map((path) => [relative(source, path), fileAt(path)]));
}

const builds = [buildWithoutCauses(), home];
const median = (figures) => figures.toSorted((one, other) => one - other)[ROUNDS >> 1];

console.log("| workload | changes with a cause | without causes | with | added |\n| --- | --- | --- | --- | --- |");
for (const workload of workloads) {
  const [kind, size] = workload.split(":");
  const workspace = `${kind}-${size}`;
  const edited = filesOf(kind, size, (text) => text.replace(...EDITS[kind]));
  const plans = builds.map(() => []);
  await apply(workspace, filesOf(kind, size));
  for (let round = 0; round < ROUNDS; round++)
    for (const [index, build] of builds.entries()) plans[index].push(await plan(workspace, edited, build));
  const [[bare], [full]] = plans;
  if (bare.explained > 0 || full.explained === 0) throw new Error("The two builds do not differ in their causes.");
  const [without, withCauses] = plans.map((runs) => runs.map(({ milliseconds }) => milliseconds));
  const times = [without, withCauses].map((figures) => `${(median(figures) / 1000).toFixed(2)} s`);
  // A shared machine's speed drifts, so each plan is compared with the one just before it.
  const added = `${Math.round((median(withCauses.map((figure, round) => figure / without[round])) - 1) * 100)}%`;
  console.log(`| ${[`${kind} ${size}`, full.explained, ...times, added].join(" | ")} |`);
}
await server.db().$disconnect();
rmSync(folder, { recursive: true });
