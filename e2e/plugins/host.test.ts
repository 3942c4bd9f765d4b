// The plugin host and the engine, against a plugin of protocol 6 that fails on request.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, chmodSync, existsSync, mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { enterFolder, plandock, stateFile, writeFiles } from "@/lib/cli/testing";
import { platform } from "@/lib/providers/plugin/install/package";
import { mirrorTestPlugin } from "@/lib/providers/plugin/testing/build";

let variables;
beforeAll(async () => {
  const mirror = mkdtempSync(join(tmpdir(), "plandock-mirror-"));
  variables = await mirrorTestPlugin(mirror);
  return () => rmSync(mirror, { recursive: true });
});

const requiring = (name) => `terraform {\n required_providers {\n ${name} = { source = "example/${name}" }\n }\n}\n`;
const thing = (name, ...lines) => `resource "probe_thing" "${name}" {\n name = "${name}"\n ${lines.join("\n")}\n}\n`;

async function initialised(main, files = {}) {
  const folder = enterFolder({ "providers.tf": requiring("probe"), "main.tf": main, "sockets/.keep": "", ...files });
  for (const [name, value] of Object.entries({ ...variables, TMPDIR: join(folder, "sockets") }))
    vi.stubEnv(name, value);
  expect((await plandock("init")).code).toBe(0);
}

/** Lines are wrapped, so they are joined again. */
async function said(line) {
  const { stdout, stderr } = await plandock(line);
  return (stdout + stderr).replace(/\s+/g, " ");
}

const instances = () => Object.fromEntries(stateFile().resources.map(({ name, instances }) => [name, instances[0]]));
const isRunning = (pid) => existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
const eventually = (look) => expect.poll(look, { timeout: 30_000 });

/** Starts an apply in a process of its own, and waits until the plugin is in a create. */
async function hangingApply() {
  const cli = spawn(process.execPath, [join(import.meta.dirname, "../../bin/plandock.js"), "apply", "-auto-approve"], {
    stdio: "ignore",
  });
  onTestFinished(() => void cli.kill("SIGKILL"));
  await eventually(() => existsSync("hanging") && readFileSync("hanging", "utf8")).toMatch(/^\d+ \d+$/);
  const pids = readFileSync("hanging", "utf8").split(" ");
  expect(pids.map(isRunning)).toEqual([true, true]);
  return { cli, pids };
}

test("each configuration has its own process, even one that is known only after apply", async () => {
  await initialised(`provider "probe" { token = "first" }
provider "probe" {
  alias = "later"
  token = probe_thing.a.id
}
variable "password" { ephemeral = true }
${thing("a", "password_wo = var.password")}
data "probe_view" "first" {}
data "probe_view" "later" {
  provider   = probe.later
  depends_on = [probe_thing.a]
}`);
  expect(await said("apply -auto-approve -var password=hunter2")).toContain("Apply complete");
  const { a, first, later } = instances();
  expect([first.attributes.token, later.attributes.token]).toEqual(["first", "id-a"]);
  expect([a.attributes.password_length, atob(a.private)]).toEqual([7, "kept for the provider"]);
  expect(a.sensitive_attributes.map((path) => path.map(({ value }) => value).join("."))).toContain("login.key");
  expect(readFileSync("terraform.tfstate", "utf8")).not.toContain("hunter2");
  expect([first, later].map(({ attributes }) => isRunning(attributes.pid))).toEqual([false, false]);
  expect(readdirSync("sockets")).toEqual([".keep"]);
});

test("a plugin's refusals point at their lines, once, and show no secret", async () => {
  await initialised(`provider "probe" {\n token = "expired"\n}\n${thing("a")}${thing("b")}`);
  const login = await said("plan");
  expect(login.match(/Error: [^:]*/g)).toEqual(['Error: Login refused on main.tf line 2, in provider "probe"']);
  expect(login).toContain("The token (sensitive value) is no good");

  writeFiles({
    "main.tf": `resource "probe_thing" "a" {\n name = ""\n}
${thing("b", "rules = [{ protocol = 1 }]")}${thing("c", "settings = { port = var.e }")}
variable "e" { ephemeral = true }
output "o" { value = provider::probe::anything() }`,
  });
  const problems = await said("validate");
  expect(problems).toContain("Empty name with probe_thing.a, on main.tf line 2");
  for (const text of [
    'attribute "port" is required',
    "Invalid use of ephemeral value",
    'example/probe has no function "anything"',
  ])
    expect(problems).toContain(text);
});

test("old state is upgraded, flat or not, under either registry's address, and moves between types", async () => {
  const resource = (type, name, host, instance) => ({
    mode: "managed",
    type,
    name,
    provider: `provider["${host}/example/probe"]`,
    instances: [instance],
  });
  const resources = [
    resource("probe_thing", "flat", "registry.terraform.io", { attributes_flat: { id: "1", title: "flat" } }),
    resource("probe_thing", "old", "registry.opentofu.org", { attributes: { id: "2", title: "old" } }),
    resource("probe_gadget", "moved", "registry.terraform.io", { attributes: { id: "3" } }),
  ];
  await initialised(
    `${thing("flat")}${thing("old")}${thing("moved")}moved {\n from = probe_gadget.moved\n to = probe_thing.moved\n}`,
    {
      "terraform.tfstate": JSON.stringify({ version: 4, serial: 1, lineage: "l", resources }),
    },
  );
  expect(await said("apply -auto-approve")).toContain("0 added, 0 changed, 0 destroyed");
  expect(
    Object.values(instances()).map(
      ({ schema_version, attributes }) => `${schema_version} ${attributes.id} ${attributes.name}`,
    ),
  ).toEqual(["1 1 flat", "1 3 moved", "1 2 old"]);
});

test("what a failed create left is tainted, and a plugin is held to its configuration and its plan", async () => {
  await initialised(
    ["partial", "inconsistent", "undeletable"]
      .map((fault) => thing(fault, `fault = "${fault}"`, 'secret = "hunter2"'))
      .join(""),
  );
  const output = await said("apply -auto-approve");
  for (const text of ["Half made", "inconsistent result after apply"]) expect(output).toContain(text);
  expect(output).not.toContain("unrecorded");
  expect(instances()).toMatchObject({
    partial: {
      status: "tainted",
      attributes: { id: "id-partial", password_length: null },
      sensitive_attributes: expect.arrayContaining([[{ type: "get_attr", value: "secret" }]]),
    },
    inconsistent: { status: "tainted", attributes: { name: "other" } },
  });
  writeFiles({ "main.tf": thing("new", 'fault = "unfaithful"') });
  expect(await said("plan")).toContain("Provider produced invalid plan");
  writeFiles({ "main.tf": "" });
  expect(await said("plan")).toContain("This cannot be deleted");
});

test("a crash shows the last output, keeps what was made, and is remembered until the address is created", async () => {
  await initialised(thing("a") + thing("b", 'fault = "crash"', 'secret = "hunter2"', "depends_on = [probe_thing.a]"));
  const output = await said("apply -auto-approve");
  expect(output).toMatch(/exited with status 2.*panic: probe was asked to crash, holding \(sensitive value\)/);
  expect(output).not.toContain("routine");
  const reminder = "probe_thing.b was being created when its plugin was cut off, so it may exist unrecorded";
  expect([output.includes(reminder), Object.keys(instances())]).toEqual([true, ["a"]]);

  writeFiles({ "main.tf": thing("a") + thing("b") });
  await plandock("state list");
  expect(await said("apply -auto-approve")).toContain(reminder);
  expect(await said("plan")).not.toContain("unrecorded");
});

test("only the create in flight is in doubt, and the others' errors do not show its secret", async () => {
  await initialised(
    thing(
      "a",
      "count = 3",
      'fault = "crash"',
      'secret = "first line ${count.index}\\r\\nhunter2 of ${count.index}\\n"',
    ),
  );
  const output = await said("apply -auto-approve -parallelism=1");
  expect([output.match(/was being created/g).length, output.match(/panic:/g).length]).toEqual([1, 3]);
  expect(output).not.toMatch(/(first line|hunter2 of) \d/);
});

test("a plugin that stops answering is ended", async () => {
  await initialised(thing("a", 'fault = "freeze"'));
  await plandock("plan -out=saved");
  vi.stubEnv("PLANDOCK_PLUGIN_TIMEOUT", "20");
  expect(await said("apply saved")).toMatch(
    /Plugin did not respond.* 20 s, and was stopped.*may exist unrecorded|may exist unrecorded.* 20 s, and was stopped/,
  );
  expect(readdirSync("sockets")).toEqual([".keep"]);
});

test.each([
  ["printf 'no libc' >&2; exit 127", /exited with status 127.*no libc/],
  ["echo waiting; exec sleep 600", /did not finish starting in 1 s/],
  ["echo '1|4|unix|/nowhere|netrpc'; exec sleep 600", /speaks protocol 4/],
  ["echo '1|5|unix|/nowhere|grpc|'; exec sleep 600", /mutual TLS/],
])("a plugin that only does `%s` fails the plan", async (script, message) => {
  enterFolder({ "main.tf": `${requiring("bad")}resource "bad_thing" "a" {}` });
  const binary = `mirror/registry.opentofu.org/example/bad/1.0.0/${platform}/terraform-provider-bad`;
  writeFiles({ [binary]: `#!/bin/sh\n${script}\n` });
  chmodSync(binary, 0o755);
  if (script.includes("waiting")) vi.stubEnv("PLANDOCK_PLUGIN_TIMEOUT", "1");
  await plandock("init -plugin-dir=mirror");
  expect(await said("plan")).toMatch(message);
  appendFileSync(binary, "# changed");
  expect(await said("plan")).toContain("matches no checksum");
});

test("kill -9 leaves no process or socket, and the next plan names the create that was in flight", async () => {
  await initialised(thing("a") + thing("b", 'fault = "hang"', "depends_on = [probe_thing.a]"));
  const { cli, pids } = await hangingApply();
  cli.kill("SIGKILL");
  await eventually(() => [pids.filter(isRunning), readdirSync("sockets")]).toEqual([[], [".keep"]]);
  expect(await said("plan")).toMatch(/probe_thing.b was being created.*Plan: 1 to add/);
});

test("an interrupt asks the plugin to stop, and waits for its answer", async () => {
  await initialised(thing("a", 'fault = "hang"'));
  const { cli, pids } = await hangingApply();
  cli.kill("SIGINT");
  expect(await once(cli, "exit")).toEqual([1, null]);
  await eventually(() => pids.filter(isRunning)).toEqual([]);
  expect(await said("plan")).not.toContain("unrecorded");
});
