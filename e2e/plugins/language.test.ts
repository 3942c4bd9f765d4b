// A plugin's functions and ephemeral resources, through the CLI.
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeAll, expect, test, vi } from "vitest";
import { enterFolder, plandock, stateFile, writeFiles } from "@/lib/cli/testing";
import { mirrorTestPlugin } from "@/lib/providers/plugin/testing/build";

let variables;
beforeAll(async () => {
  const mirror = mkdtempSync(join(tmpdir(), "plandock-mirror-"));
  variables = await mirrorTestPlugin(mirror);
  return () => rmSync(mirror, { recursive: true });
});

const requiring = (name) => `terraform {\n required_providers {\n ${name} = { source = "example/probe" }\n }\n}\n`;

async function initialised(main, files = {}) {
  enterFolder({ "providers.tf": requiring("probe"), "main.tf": main, ...files });
  for (const [name, value] of Object.entries<string>(variables)) vi.stubEnv(name, value);
  expect((await plandock("init")).code).toBe(0);
}

/** Lines are wrapped, so they are joined again. */
async function said(line) {
  const { stdout, stderr } = await plandock(line);
  return (stdout + stderr).replace(/\s+/g, " ");
}

/** What the plugin has done since the last look. */
function happened() {
  const lines = readFileSync("probe.log", "utf8").trim().split("\n");
  writeFileSync("probe.log", "");
  return lines.map((line) => line.split(" "));
}

test("functions are called wherever an expression stands, by the name that each module gives the plugin", async () => {
  await initialised(
    `variable "size" { default = "s" }
resource "terraform_data" "a" {
  for_each = toset([provider::probe::join("-", "x", null, 1)])
  input    = provider::probe::join("/", [each.key, var.size]...)
  lifecycle {
    postcondition {
      condition     = provider::probe::same(self.output) == self.input
      error_message = "It differs."
    }
  }
}
module "m" { source = "./m" }
output "late" { value = provider::probe::join("+", terraform_data.a["x--1"].output, "z") }
output "impure" { value = [for id in [uuid()] : provider::probe::same(id) == id] }
output "partly" { value = provider::probe::same({ now = 0.1, later = timestamp() }).now }
output "rescued" { value = try(provider::probe::join("-", "bad"), "instead") }
output "secret" { value = issensitive(provider::probe::same([sensitive("a")])) }
output "loud" { value = length([for n in range(30) : provider::probe::join("loud", n)]) }
output "inner" { value = module.m.text }`,
    {
      "m/main.tf": `${requiring("other")}output "text" { value = templatefile("\${path.module}/text", {}) }`,
      "m/text": '${provider::other::join(".", "in", "template")}',
    },
  );
  expect(await said("plan -out=saved")).toMatch(/late += \(known after apply\).* partly += 0\.1/);
  expect(await said("apply saved")).toContain("Apply complete");
  const outputs = Object.entries<{ value: unknown }>(stateFile().outputs).map(([name, { value }]) => [name, value]);
  expect(Object.fromEntries(outputs)).toEqual({
    late: "x--1/s+z",
    impure: [true],
    partly: 0.1,
    rescued: "instead",
    secret: true,
    loud: 30,
    inner: "in.template",
  });
  await plandock("plan -out=saved -var size=l");
  const { causes } = JSON.parse((await plandock("review -json saved")).stdout);
  expect(JSON.stringify(causes['terraform_data.a["x--1"]'])).toContain("var.size");
});

test("a call that fails says where and why, and a plugin that dies in one is no answer to try()", async () => {
  const calls = ['joim("a")', 'join("-", "a", "bad")', 'join("-", sensitive("bad-secret"))', 'join("")', "join(null)"];
  const locals = calls.map((call, at) => `l${at} = provider::probe::${call}`);
  await initialised(`locals {\n${locals.join("\n")}\nm = provider::probe::same()\nn = provider::absent::f()\n}`);
  const { diagnostics } = JSON.parse((await plandock("validate -json")).stdout);
  expect(diagnostics.map(({ range, summary, detail }) => `${range.start.line} ${summary}: ${detail}`)).toEqual([
    '2 Unknown provider function: The provider example/probe has no function "joim". Did you mean "join"?',
    '3 Invalid function argument: provider::probe::join() cannot use this as "parts": bad is no good.',
    expect.stringMatching(/^4 Invalid function argument: .* the reason is not shown/),
    "5 Error in function call: provider::probe::join() failed: It needs glue.",
    '6 Invalid function argument: provider::probe::join() cannot use this as "glue": it is null.',
    expect.stringMatching(/^7 Not enough function arguments/),
    expect.stringMatching(/^8 Unknown provider function: .* required_providers/),
  ]);

  writeFiles({ "main.tf": 'output "o" { value = try(provider::probe::join("crash"), 1) }' });
  expect(await said("validate")).toMatch(/The plugin example\/probe broke off a call.* panic: probe was asked/);
  writeFiles({ "main.tf": 'output "o" { value = provider::probe::join("freeze") }' });
  vi.stubEnv("PLANDOCK_PLUGIN_TIMEOUT", "2");
  // On a busy machine, its start alone may take that long.
  expect(await said("validate")).toMatch(
    /(did not (answer a (function )?call|finish starting) in|showed no sign of life for) 2 s/,
  );
});

test("an ephemeral resource is opened for each plan and apply, renewed, closed last first, and written nowhere", async () => {
  await initialised(
    `ephemeral "probe_lease" "login" {
  name           = "login"
  renew_after_ms = 1
}
provider "probe" {
  alias = "leased"
  token = ephemeral.probe_lease.login.token
}
module "m" {
  source = "./m"
  name   = probe_thing.first.id
}
resource "probe_thing" "first" {
  provider = probe.leased
  name     = "first"
  provisioner "local-exec" {
    command = "until grep -q 'renew login \${ephemeral.probe_lease.login.token}' probe.log; do sleep 0.05; done"
  }
}
resource "probe_thing" "second" {
  name        = "second"
  password_wo = module.m.token
}`,
    {
      "m/main.tf": `${requiring("probe")}variable "name" {}
ephemeral "probe_lease" "each" {
  for_each = toset(["k"])
  name     = var.name
}
output "token" {
  value     = ephemeral.probe_lease.each["k"].token
  ephemeral = true
}`,
    },
  );
  const steps = (lines) =>
    lines.flatMap(([what, name]) => (what === "renew" ? [] : what === "login" ? what : `${what} ${name}`));
  const planned = await said("plan -out=saved");
  expect(planned).toContain('module.m.ephemeral.probe_lease.each["k"]: Configuration unknown, deferring...');
  const inPlan = happened();
  expect(steps(inPlan)).toEqual(["open login", "login", "close login"]);

  const applied = await said("apply -json saved");
  expect(applied).toContain('"resource":"ephemeral.probe_lease.each[\\"k\\"]"');
  const inApply = happened();
  expect(steps(inApply)).toEqual(["open login", "login", "open id-first", "close id-first", "close login"]);
  expect(inApply[0][2]).not.toBe(inPlan[0][2]);
  expect(inApply.at(-1).at(-1), "the close has what the renewal returned").toBe("renewed");
  expect(stateFile().resources.map(({ name }) => name)).toEqual(["first", "second"]);
  expect(stateFile().resources[1].instances[0].attributes.password_length).toBe(inApply[0][2].length);

  const files = readdirSync(".", { recursive: true, encoding: "utf8" }).filter(
    (path) => !path.startsWith(".terraform/") && statSync(path).isFile(),
  );
  const written = [
    planned,
    applied,
    await said("show -json saved"),
    ...files.map((path) => readFileSync(path, "utf8")),
  ];
  expect(written.join()).not.toContain("leased-");

  expect(await said("destroy -auto-approve")).toContain("Destroy complete");
  expect(steps(happened()).slice(-3)).toEqual(["open login", "login", "close login"]);
});

test("what fails to open stops the plan, all that opened is closed, and a failed close is a warning", async () => {
  const lease = (name, fault) => `ephemeral "probe_lease" "${name}" {\n name = "${name}"\n fault = "${fault}"\n}\n`;
  await initialised(lease("a", "close") + lease("b", "open") + lease("c", "unfaithful"));
  const text = await said("plan");
  expect(text).toMatch(/Error: No lease with ephemeral.probe_lease.b, on main.tf line 6/);
  expect(text).toContain("Provider produced invalid ephemeral resource instance");
  expect(text).toContain("Warning: Could not close ephemeral.probe_lease.a: Still open");
  expect(text).not.toContain("leased-");
  const lines = happened().map(([what, name]) => `${what} ${name}`);
  expect(lines.sort()).toEqual(["close a", "close c", "open a", "open c"]);
});
