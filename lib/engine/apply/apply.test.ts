import { expect, test } from "vitest";
import { boxBlock, createFirst, errorsOf, failing, Project } from "@/lib/engine/testing";
import { fail } from "@/lib/hcl/diagnostic";
import { toJson } from "@/lib/values/json";

const release = 'variable "release" { default = 1 }\n';
const next = { variables: { release: "2" } };
const pair = boxBlock("a", 'name = "a"') + boxBlock("b", 'name = "b"', "uses = [fake_box.a.id]");

test("a failure skips only what depends on it, and the next apply finishes", async () => {
  const project = new Project(pair + boxBlock("c", 'name = "c"'));
  project.hooks.before = failing("create a");
  expect(await project.apply()).toEqual(["main.tf:1 Refused"]);
  expect([...project.state.records.keys()]).toEqual(["fake_box.c"]);
  delete project.hooks.before;
  await project.apply();
  expect(project.log).toEqual(["create a", "create b"]);
});

test("a provider's error about an object in state points at the block that declares it", async () => {
  const project = new Project({
    "main.tf": 'module "m" {\n source = "./m"\n count = 1\n}',
    "m/main.tf": `\n${boxBlock("a", 'for_each = toset(["x y"])', 'name = "a"')}`,
  });
  await project.apply();
  project.hooks.before = failing("delete a");
  expect(await project.apply({ mode: "destroy" })).toEqual(["m/main.tf:2 Refused"]);
});

test("an object that was made before its call failed is on record, tainted", async () => {
  const project = new Project(pair);
  project.hooks.after = failing("create a");
  await project.apply();
  expect(project.recordedIds).toEqual(project.worldIds);
  expect(await project.preview()).toEqual(["delete-create fake_box.a", "create fake_box.b"]);
});

test("when a new object is taken back, the old one is current again", async () => {
  const project = new Project(release + boxBlock("a", 'name = "a${var.release}"', createFirst));
  await project.apply();
  project.hooks.identified = (id) => project.world.delete(id) && failing(id)(id);
  await project.apply(next);
  expect([[...project.state.records.keys()], project.recordedIds]).toEqual([["fake_box.a"], ["id1"]]);
});

test.each([
  ["", "delete a0-1", ["delete a1-1", "create a1-2"]],
  [createFirst, "create a0-2", ["create a1-2", "delete a1-1"]],
])("with %j, a failure to %s does not keep a sibling from being replaced", async (lifecycle, step, expected) => {
  const project = new Project(
    release + boxBlock("a", "count = 2", 'name = "a${count.index}-${var.release}"', lifecycle),
  );
  await project.apply();
  project.hooks.before = failing(step);
  await project.apply(next);
  expect([project.log, project.recordedIds]).toEqual([expected, project.worldIds]);
});

test.each([
  ['name = file("data")', "main.tf:1 Provider produced inconsistent final plan"],
  ['name = "a"\ncount = length(file("data"))', "main.tf:1 Provider produced inconsistent final plan"],
  ['name = "a"\ncount = 2 - length(file("data"))', "Provider produced inconsistent final plan"],
])("a file that changes after approval stops %j", async (settings, expected) => {
  const project = new Project({ "main.tf": boxBlock("a", settings), data: "a" });
  const { plan } = await project.plan();
  project.texts.data = "ab";
  expect(errorsOf((await project.applyPlan(plan)).diagnostics)).toEqual([expected]);
  expect(project.log).not.toContain("create ab");
  expect(project.world.size).toBeLessThanOrEqual(plan.changes.length);
});

test("beforeStep sees what has become known, and can stop the step", async () => {
  const project = new Project(pair);
  const beforeStep = async ({ after }) => toJson(after).uses?.includes("id1") && fail(undefined, "Not approved", "");
  expect(await project.apply({}, { beforeStep })).toEqual(["Not approved"]);
  expect(project.log).toEqual(["create a"]);
});

test("an abort lets the call in flight finish, and starts no other", async () => {
  const project = new Project(boxBlock("a", "count = 3", 'name = "a${count.index}"'));
  const controller = new AbortController();
  project.extras = { signal: controller.signal, parallelism: 1 };
  project.hooks.before = () => controller.abort();
  expect(await project.apply()).toEqual(["Operation interrupted"]);
  expect([project.log, project.recordedIds]).toEqual([["create a0"], ["id1"]]);
});

test("nothing is done that could not first be recorded", async () => {
  const project = new Project(pair);
  const journal = { append: () => Promise.reject(new Error("The disk is full.")) };
  expect(await project.apply({}, { journal })).toEqual(["Failed to record the apply"]);
  expect(project.world.size).toBe(0);
});

test("resources with no outside effect share a journal entry", async () => {
  const project = new Project('resource "terraform_data" "a" { count = 200 }');
  await project.apply();
  expect([project.state.records.size, project.entries.length]).toEqual([200, 1]);
});

test("a provider that depends on a resource deletes at the old place and creates at the new", async () => {
  const project = new Project(`${release}
    resource "terraform_data" "host" {
      input            = "host\${var.release}"
      triggers_replace = var.release
    }
    provider "fake" { host = terraform_data.host.output }
    ${boxBlock("a", 'name = "a${var.release}"')}`);
  await project.apply();
  expect(await project.apply(next)).toEqual([]);
  expect(project.log).toEqual(["delete a1 at host1", "create a2 at host2"]);
});

test("a provisioner with a secret shows neither its output nor its error", async () => {
  const project = new Project(
    boxBlock("a", 'name = "a"', 'provisioner "local-exec" { command = sensitive("hunter2") }'),
  );
  const events = [];
  async function runCommand({ argv, onLine }) {
    onLine(argv.at(-1));
    throw new Error(argv.at(-1));
  }
  project.extras = { runCommand, onEvent: (event) => events.push(event) };
  expect(await project.apply()).toEqual(["main.tf:3 local-exec provisioner error"]);
  expect(JSON.stringify(events, (key, value) => (key === "span" ? undefined : value))).not.toContain("hunter2");
  expect(project.state.records.get("fake_box.a").tainted).toBe(true);
});

test("an apply that lacks an ephemeral variable changes nothing, even where that has a default", async () => {
  const project = new Project(
    `variable "token" {\n ephemeral = true\n default = ""\n}\noutput "o" { value = 1 }\n${pair}`,
  );
  expect(await project.apply({ variables: { token: "given" } })).toEqual(["No value for required variable"]);
  expect([project.log, project.state.serial]).toEqual([[], 0]);
});

test("a call that releases its slot lets the next start before it ends", async () => {
  const project = new Project(boxBlock("a", "count = 2", 'name = "a${count.index}"'));
  project.extras = { parallelism: 1 };
  let wakeFirst;
  project.hooks.identified = () => (wakeFirst ? wakeFirst() : new Promise((resolve) => (wakeFirst = resolve)));
  expect([await project.apply(), project.worldIds]).toEqual([[], ["id1", "id2"]]);
});
