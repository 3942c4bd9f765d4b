import { createHash } from "node:crypto";
import { afterAll, beforeAll, beforeEach, expect, test, vi } from "vitest";
import { registerLocalEngine } from "@/lib/cli/first-host";
import { authorize } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { outputRows } from "@/lib/server/history/versions";
import { planAgain } from "@/lib/server/runs/create";
import { readReview } from "@/lib/server/runs/details";
import { listEvents } from "@/lib/server/runs/events";
import {
  apply,
  approve,
  newWorkspace,
  person,
  queueRun,
  settled as settledFor,
  viewRun,
  withDatabase,
} from "@/lib/server/testing";
import { setVariable, variableSchema } from "@/lib/server/workspaces/variables";
import { runWorker } from "@/lib/worker/worker";
import { containerNames, docker, resetEngine } from "./lab/engine";
import { resourcePage } from "./with-worker";

const data = withDatabase();
const shutdown = new AbortController();
let admin, workspace, worker;

beforeAll(async () => {
  resetEngine();
  await registerLocalEngine();
  admin = await person("admin");
  worker = runWorker(shutdown.signal);
});
beforeEach(async () => void (workspace = await newWorkspace(admin)));
afterAll(() => (shutdown.abort(), worker));

const settled = (run) => settledFor(admin, run);
const plan = async (text, request = {}, files = {}) =>
  settled(await queueRun(admin, workspace, { "main.tf": text, ...files }, request));
async function applied(run) {
  await approve(admin, run);
  await apply(admin, run);
  return settled(run);
}
const setInWorkspace = async (variable) =>
  setVariable(await authorize(admin, "workspace.variables", { workspace }), variableSchema.parse(variable));
const problems = ({ diagnostics }) => diagnostics.map(({ summary, detail }) => `${summary}: ${detail}`).join("\n");
const container = (name, rest = "", command = '["sleep", "infinity"]') =>
  `resource "docker_container" "${name}" {\n name = "${name}"\n image = "alpine:3.22"\n command = ${command}\n ${rest}\n}\n`;

test.each([
  ["a file by its absolute path", `output "a" { value = file("${data}/key") }`, /outside/],
  ["a file above the upload", 'output "a" { value = file("../key") }', /outside/],
  ["a module above the upload", 'module "a" { source = "../other" }', /outside/],
  ["a repository on the server", 'module "a" { source = "git::file:///nowhere" }', /does not fetch from/],
  [
    "a destroy provisioner",
    'resource "terraform_data" "a" {\n provisioner "local-exec" {\n when = destroy\n command = "true"\n}\n}',
    /Provisioners are not available on the server: .* run its command yourself/,
  ],
  [
    "a host that is not registered",
    `provider "docker" { host = "unix://${data}/other.sock" }\n${container("a")}`,
    /not a host that this workspace may use/,
  ],
  [
    "a host that is not yet known",
    `resource "terraform_data" "a" {}\nprovider "docker" { host = terraform_data.a.id }\n${container("a")}`,
    /must be known/,
  ],
])("an upload cannot use %s", async (_what, text, message) => {
  const run = await plan(text);
  expect(run.status).toBe("failed");
  expect(problems(run)).toMatch(message);
});

test("local_file and local-exec are refused with what to write in their place, and that works", async () => {
  async function offeredFor(text) {
    const run = await plan(text);
    expect(run.status).toBe("failed");
    expect(problems(run)).toMatch(/not available on the server/);
    return problems(run)
      .match(/^ {2}.*$/gm)
      .join("\n");
  }
  const upload = await offeredFor('resource "local_file" "a" {\n filename = "a"\n content = ""\n}');
  const job = await offeredFor('resource "terraform_data" "a" {\n provisioner "local-exec" { command = "true" }\n}');
  const running = (command) => job.replace("echo done", command).replace("lifecycle {", `${upload}\nlifecycle {`);
  const worked = await applied(await plan(running("grep 8080 /etc/app/app.conf")));
  expect(worked.status, problems(worked)).toBe("applied");
  const failed = await applied(await plan(running("false")));
  expect([failed.status, problems(failed)]).toEqual(["failed", expect.stringContaining("The job failed.")]);
  docker("rm", "--force", "job");
});

test("an upload sees none of the server's environment, and is told what is ignored", async () => {
  vi.stubEnv("TF_VAR_a", "from the server");
  const run = await plan(
    `terraform {\n backend "s3" {}\n}\nvariable "a" { default = "own" }\nprovider "docker" { cert_path = "certs" }\n${container("a")}`,
  );
  expect(run.variables).toMatchObject([{ text: "own" }]);
  expect(problems(run)).toMatch(/ignores cert_path.*State is kept in this workspace/s);
});

test("variables come from defaults, files, chosen files, the workspace and the run, in that order", async () => {
  const assigned = (names, value) => [...names].map((name) => `${name} = "${value}"\n`).join("");
  for (const name of "de") await setInWorkspace({ name, text: "workspace" });
  const run = await plan(
    [..."abcde"].map((name) => `variable "${name}" { default = "default" }\n`).join(""),
    { varFiles: ["prod.tfvars"], variables: [{ name: "e", text: "run" }] },
    { "terraform.tfvars": assigned("bcde", "auto"), "prod.tfvars": assigned("cde", "chosen") },
  );
  expect(run.variables.map(({ text, origin }) => `${text} from ${origin}`)).toEqual([
    "default from its default",
    "auto from terraform.tfvars",
    "chosen from prod.tfvars",
    "workspace from the workspace",
    "run from this run",
  ]);
});

test("a stored secret stays masked whatever the upload does with it, even after it is replaced", async () => {
  const text =
    'variable "key" {}\nresource "terraform_data" "a" { input = "is ${nonsensitive(var.key)}" }\noutput "a" { value = terraform_data.a.output }';
  await setInWorkspace({ name: "key", text: "first-secret", sensitive: true });
  const first = await applied(await plan(text));
  await setInWorkspace({ name: "key", text: "second-secret" });
  const second = await plan(text);
  expect([first.status, second.summary.change]).toEqual(["applied", 1]);

  const grant = await authorize(admin, "run.read", { runId: second.id });
  const shown = [
    first,
    second,
    await readReview(grant),
    await listEvents(grant),
    await outputRows(grant),
    await resourcePage(grant, 1, "terraform_data.a"),
  ];
  expect(JSON.stringify(shown)).not.toContain("-secret");
});

test("what is computed from a secret stays masked on its way through terraform_data", async () => {
  const text = `variable "pin" {
    default   = 47110815
    sensitive = true
  }
  resource "terraform_data" "a" { input = { pin = var.pin, hash = md5(var.pin) } }
  resource "terraform_data" "b" { input = "is \${terraform_data.a.output.hash}" }
  output "b" { value = terraform_data.b.output }`;
  const run = await applied(await plan(text));
  const grant = await authorize(admin, "run.read", { runId: run.id });
  const shown = [
    await outputRows(grant),
    await resourcePage(grant, 1, "terraform_data.a"),
    await resourcePage(grant, 1, "terraform_data.b"),
  ];
  expect(JSON.stringify(shown)).not.toMatch(
    new RegExp(`47110815|${createHash("md5").update("47110815").digest("hex")}`),
  );
});

test("a danger that was unknown to the approvers stops its step, until it is reviewed", async () => {
  const run = await plan(
    `resource "terraform_data" "late" { input = "0.0.0.0" }\n${container("sly", "ports {\n internal = 80\n ip = terraform_data.late.output\n}")}`,
  );
  expect(run.findings).toEqual([]);
  expect(problems(await applied(run))).toMatch(/This step was not approved.*every interface/);
  expect(containerNames()).not.toContain("sly");

  const again = await settled(await planAgain(await authorize(admin, "run.plan-again", { runId: run.id })));
  expect(again.findings).toMatchObject([{ code: "exposure", location: { file: "main.tf", line: 6 } }]);
  expect((await applied(again)).status).toBe("applied");
});

test("a container's log is for approvers", async () => {
  // With `wait`, the apply sees the exit however late it comes.
  const waits = 'wait = true\nhealthcheck { test = ["CMD", "false"] }';
  const run = await applied(await plan(container("brief", waits, '["sh", "-c", "echo private$((1+1)); exit 3"]')));
  expect(run.diagnostics).toMatchObject([{ detail: expect.stringContaining("exit code 3"), log: "private2" }]);
  expect(JSON.stringify(await viewRun(await person("planner"), run))).not.toContain("private2");
});

test("docker_logs shows nothing on a page, and refuses another workspace's container", async () => {
  const talker = container("talker", "", '["sh", "-c", "echo private$((1+1)); exec sleep infinity"]');
  const reader =
    'data "docker_logs" "a" { name = "talker" }\noutput "a" { value = data.docker_logs.a.logs_list_string }';
  await applied(await plan(talker));
  const run = await applied(await plan(talker + reader));
  const grant = await authorize(admin, "run.read", { runId: run.id });
  expect(await outputRows(grant)).toMatchObject([{ after: { text: "(sensitive value)" } }]);
  expect(JSON.stringify([await readReview(grant), await resourcePage(grant, 2, "data.docker_logs.a")])).not.toContain(
    "private2",
  );

  workspace = await newWorkspace(admin);
  expect(problems(await plan(reader))).toMatch("Object belongs to another workspace");
});

test("what one workspace holds, another cannot import", async () => {
  const text = 'resource "docker_network" "a" { name = "held" }\n';
  await applied(await plan(text));
  workspace = await newWorkspace(admin);
  const run = await plan(
    `${text}import {\n to = docker_network.a\n id = "${docker("network", "inspect", "--format", "{{.Id}}", "held")}"\n}`,
  );
  expect(problems(run)).toMatch("Object belongs to another workspace");
});

test("a move is a change to approve, and a version stores only what changed", async () => {
  const kept = 'resource "terraform_data" "kept" { count = 20 }\n';
  await applied(await plan(`${kept}resource "terraform_data" "old" {}`));
  const run = await plan(
    `${kept}resource "terraform_data" "new" {}\nmoved {\n from = terraform_data.old\n to = terraform_data.new\n}`,
  );
  expect(run).toMatchObject({ status: "planned", summary: { add: 0, destroy: 0, kinds: { move: 1 } } });
  expect((await applied(run)).serial).toBe(2);
  expect(await db().resourceRevision.count({ where: { workspace: { name: workspace } } })).toBe(22);
  expect(await db().fullPlan.count({ where: { run: { workspace: { name: workspace } } } })).toBe(0);
});
