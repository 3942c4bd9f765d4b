import { expect, test } from "vitest";
import { brief } from "@/lib/config/testing";
import { evaluateInState, recordValue } from "@/lib/engine/inspect";
import { boxBlock, Project } from "@/lib/engine/testing";
import { parseExpression } from "@/lib/hcl/parser";
import { writeStateFile } from "@/lib/state/file";
import { showValue } from "@/lib/values/describe";
import { decodePlan, encodePlan } from "./file";

const chain =
  boxBlock("a", "count = 2", 'name = "a${count.index}"') +
  boxBlock("b", 'name = "b"', "uses = fake_box.a[*].id") +
  boxBlock("c", 'name = "c"');
const secret = 'variable "secret" {\n default = "bad hunter2"\n sensitive = true\n}\n';

async function applied(texts) {
  const project = new Project(texts);
  expect(await project.apply()).toEqual([]);
  return project;
}

test.each([
  [{ excludes: ["fake_box.a"] }, ["c"]],
  [{ excludes: ["fake_box.a[0]"] }, ["a[1]", "c"]],
  [{ targets: ["fake_box.b"] }, ["a[0]", "a[1]", "b"]],
])("%j creates %j", async (options, expected) =>
  expect(await new Project(chain).preview(options)).toEqual(expected.map((name) => `create fake_box.${name}`)),
);

test.each([
  [{ excludes: ["fake_box.b"] }, ["c"]],
  [{ excludes: ["fake_box.a"] }, ["b", "c"]],
  [{ targets: ["fake_box.a[1]"] }, ["a[1]", "b"]],
])("%j destroys %j", async (options, expected) =>
  expect(await (await applied(chain)).preview({ mode: "destroy", ...options })).toEqual(
    expected.map((name) => `delete fake_box.${name}`),
  ),
);

test.each([
  [{ targets: ["fake_box.a"], excludes: ["fake_box.b"] }, "Invalid combination of arguments"],
  [{ targets: ["fake_box"] }, 'Invalid target "fake_box"'],
  [{ mode: "destroy", replaces: ["fake_box.c"] }, "Unsupported plan mode"],
])("%j is refused", async (options, expected) => expect(await new Project(chain).preview(options)).toEqual([expected]));

test("what changed outside is drift, unless the plan does not refresh", async () => {
  const project = await applied(chain);
  const idOf = (key) => project.state.records.get(key).attributes.id;
  project.world.delete(idOf("fake_box.a[0]"));
  project.world.get(idOf("fake_box.c")).note = "by hand";
  const { plan } = await project.plan();
  expect(plan.drift.map(({ action }) => action)).toEqual(["delete", "update"]);
  expect(plan.relevantAttributes).toEqual([{ block: "fake_box.a", path: [] }]);
  expect(await project.preview()).toEqual(["create fake_box.a[0]", "update fake_box.b", "update fake_box.c"]);
  expect(await project.preview({ refresh: false })).toEqual([]);
  await project.apply({ mode: "refresh-only" });
  expect([project.log, project.recordedIds]).toEqual([[], project.worldIds]);
});

test("a plan with nothing to do keeps each record, and its apply keeps the serial", async () => {
  const project = await applied(chain);
  const { plan } = await project.plan();
  expect([plan.applyable, plan.revisedKeys]).toEqual([false, []]);
  expect((await project.applyPlan(plan)).state.serial).toBe(1);
});

test("an element of a set stays the only sensitive one through state and a refresh", async () => {
  const project = await applied(secret + boxBlock("a", 'name = "a"', 'env = ["B=${var.secret}", "C=open"]'));
  [...project.world.values()][0].env.push("A=added");
  await project.apply({ mode: "refresh-only" });
  const { items } = (
    await recordValue(project.environment.providers, project.state.records.get("fake_box.a"))
  ).entries.get("env");
  expect(items.map((item) => item.sensitive === true)).toEqual([true, true, false]);
});

test.each([
  [boxBlock("a", 'name = "a"', "note = var.secret"), "main.tf:7 Refused"],
  [boxBlock("a", "for_each = toset([var.secret])", 'name = "a"'), "main.tf:6 Invalid for_each argument"],
  [boxBlock("a", 'name = "a"', "uses = [{ (var.secret) = 1 }]"), "main.tf:7 Incorrect attribute value type"],
  [
    boxBlock(
      "a",
      'name = "a"',
      "lifecycle {",
      "precondition {",
      'condition = var.secret == ""',
      "error_message = var.secret",
      "}",
      "}",
    ),
    "main.tf:9 Resource precondition failed",
  ],
])("no secret reaches the error for %s", async (text, expected) => {
  const { diagnostics } = await new Project(secret + text).plan();
  expect(diagnostics.map(brief)).toEqual([expected]);
  expect(diagnostics[0].detail).not.toContain("hunter2");
});

test("a legacy attribute can be read, with a warning, and is never stored", async () => {
  const project = new Project(`${boxBlock("a", 'name = "a"')}${boxBlock("b", "count = 1", "name = fake_box.a.title")}
    output "all" { value = [fake_box.a, [for box in fake_box.b : box.title]] }`);
  const { plan, diagnostics } = await project.plan();
  expect(diagnostics.map(brief)).toEqual(["main.tf:6 Deprecated attribute", "main.tf:4 Deprecated attribute"]);
  await project.applyPlan(plan);
  expect(showValue(project.state.outputs.get("all").items[1])).toBe('[\n  "a",\n]');
  expect(encodePlan(plan) + writeStateFile(project.state)).not.toContain("title");
});

test("self has the legacy attributes, in a postcondition and in provisioners", async () => {
  const project = new Project(
    boxBlock(
      "a",
      'name = "a"',
      'lifecycle {\n postcondition {\n condition = self.title == "a"\n error_message = "No."\n }\n }',
      'provisioner "local-exec" { command = "made ${self.title} ${fake_box.a.title}" }',
      'provisioner "local-exec" {\n when = destroy\n command = "gone ${self.title}"\n }',
    ),
  );
  const commands = [];
  project.extras.runCommand = async ({ argv }) => void commands.push(argv.at(-1));
  expect((await project.plan()).diagnostics.map(brief)).toEqual(["main.tf:1 Deprecated attribute"]);
  expect(await project.apply()).toEqual([]);
  expect(writeStateFile(project.state)).not.toContain("title");
  expect(await project.apply({ mode: "destroy" })).toEqual([]);
  expect(commands).toEqual(["made a a", "gone a"]);
});

test("a provisioner is refused where no command may run", async () => {
  const project = new Project(boxBlock("a", 'name = "a"', 'provisioner "local-exec" { command = "true" }'));
  expect(await project.preview()).toEqual(["main.tf:3 Provisioners are not available on the server"]);
});

test("instances are counted across modules", async () => {
  const project = new Project({
    "main.tf": 'module "m" {\n source = "./m"\n count = 1000\n}',
    "m/main.tf": boxBlock("a", "count = 1000", 'name = "a"'),
  });
  expect(await project.preview()).toEqual(["m/main.tf:1 Limit exceeded"]);
});

test("a saved plan holds no ephemeral value, and anything else is refused as one", async () => {
  const { plan } = await new Project('variable "token" { ephemeral = true }').plan({ variables: { token: "hunter2" } });
  expect(encodePlan(plan)).not.toContain("hunter2");
  for (const text of ["PK", "null", '{"format":2}']) expect(() => decodePlan(text)).toThrow("Failed to read plan");
});

test.each([
  ["fake_box.a[1].name", '"a1"'],
  ["fake_box.later.id", "(known after apply)"],
  ["var.unset", "(known after apply)"],
])("against state, %s is %s", async (text, expected) => {
  const project = await applied(chain);
  project.texts += `${boxBlock("later", 'name = "later"')}variable "unset" {}`;
  const given = { state: project.state, variables: new Map() };
  expect(showValue(await evaluateInState(project.environment, given, parseExpression({ name: "input", text })))).toBe(
    expected,
  );
});

test("a name that is not in Unicode's composed form is found", async () => {
  const name = "cafe\u0301";
  const project = await applied(
    `locals { ${name} = "a" }\n${boxBlock(name, `name = local.${name}`)}output "o" { value = fake_box.${name}.name }`,
  );
  expect(showValue(project.state.outputs.get("o"))).toBe('"a"');
});
