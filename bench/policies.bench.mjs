// Times a plan on the server with no rules and with fifty: `npm run bench -- policies [CHANGES]`. See docs/performance.md.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { bundleServices, openServices } from "./services.mjs";

const ROUNDS = 7;
const [size = "1000"] = process.argv.slice(2);

/** Each is asked of every container, and a third read what differs in each. Every container breaks three built-in rules. */
const REQUIREMENTS = [
  (n) => `coalesce(change.after.memory, 0) <= ${4096 + n}`,
  (n) => `!startswith(change.after.name, "test-${n}")`,
  (n) => `alltrue([for port in change.after.ports : port.internal != ${n}])`,
  (n) => `!contains(change.after.env, "DEBUG=${n}")`,
  (n) => `alltrue([for volume in change.after.volumes : volume.container_path != "/etc/${n}"])`,
  (n) => `change.after.privileged != true || run.workspace == "lab-${n}"`,
];

const customRules = Array.from(
  { length: 42 },
  (_, n) => `rule "r${n}" {
  level   = "block"
  types   = ["docker_container"]
  require = ${REQUIREMENTS[n % REQUIREMENTS.length](n)}
  message = "\${change.address} breaks rule ${n}."
}`,
).join("\n");

const folder = mkdtempSync(join(tmpdir(), "plandock-bench-"));
execFileSync(process.execPath, [join(import.meta.dirname, "workload.mjs"), "containers", size, folder]);
const files = new Map([["main.tf", { content: readFileSync(join(folder, "main.tf")), mode: 0o644 }]]);

await bundleServices("policies", [
  ...["startup", "database/client", "access/authorize", "workspaces/workspaces", "uploads/uploads", "runs/create"],
  ...["queue/leases", "policies/custom", "policies/levels", "../review/policies/built-in"],
  ...["../worker/held-lease", "../worker/runs"],
]);
const server = await openServices("policies", join(folder, "data"));
const admin = await server.db().user.create({ data: { email: "admin@example.com", name: "Admin", role: "admin" } });
const may = (permission, target = {}) => server.authorize(admin, permission, target);
for (const name of ["plain", "ruled"]) await server.createWorkspace(await may("server.create-workspace"), name);

const scope = `workspace:${(await may("workspace.read", { workspace: "ruled" })).workspace.id}`;
const levels = Object.fromEntries(Object.keys(server.builtIns).map((name) => [name, "warn"]));
await server.setLevels(await may("server.policies"), { scope, levels, registries: ["docker.io/library"] });
await server.savePolicy(await may("server.policies"), { name: "bench", scope, source: customRules, isOn: true });

async function timePlan(workspace) {
  const planner = await may("workspace.plan", { workspace });
  const { id: uploadId } = await server.createUpload(planner, files);
  const { id: runId } = await server.createRun(planner, server.newRunSchema.parse({ uploadId }));
  const start = performance.now();
  const lease = await server.claimJob({ runId });
  await server.holding(lease, (held) => server.workOn(held, new AbortController().signal));
  const milliseconds = performance.now() - start;
  const { status, findings, diagnostics } = (await may("run.read", { runId })).run;
  const broken = new Set(findings.flatMap(({ rule }) => rule ?? []));
  if (status !== "planned" || broken.size !== (workspace === "ruled" ? 3 : 0))
    throw new Error(`The run is ${status}, and breaks ${[...broken]}: ${JSON.stringify(diagnostics)}`);
  return milliseconds;
}

const times = { plain: [], ruled: [] };
for (let round = 0; round < ROUNDS; round++)
  for (const workspace of Object.keys(times)) times[workspace].push(await timePlan(workspace));

console.log("| of 7 plans | no rules | 50 rules | added |\n| --- | --- | --- | --- |");
for (const [name, place] of Object.entries({ fastest: 0, median: ROUNDS >> 1 })) {
  const [plain, ruled] = Object.values(times).map((list) => list.toSorted((one, other) => one - other)[place]);
  console.log(
    `| ${name} | ${plain.toFixed(0)} ms | ${ruled.toFixed(0)} ms | ${((ruled / plain - 1) * 100).toFixed(0)}% |`,
  );
}
await server.db().$disconnect();
rmSync(folder, { recursive: true });
