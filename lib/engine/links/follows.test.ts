import { expect, test } from "vitest";
import { boxBlock, failing, Project } from "@/lib/engine/testing";
import { toJson } from "@/lib/values/json";
import { set } from "@/lib/values/set";
import { t } from "@/lib/values/type";
import { object } from "@/lib/values/value";

const known = (value) => (value.kind === "string" ? [value.value] : []);

/** A box goes by its name and id, and uses those in `uses`. A note of "soft" lets it reconnect, and "optional" do without. */
const linked = (provider) => ({
  ...provider,
  links: {
    offers: (_type, { entries }) => ["name", "id"].flatMap((at) => known(entries.get(at))).map((name) => ({ name })),
    uses: (_type, { entries }) =>
      (entries.get("uses").items ?? []).flatMap(known).map((name) => ({
        name,
        attribute: "uses",
        noun: "box",
        needs: { replaced: toJson(entries.get("note")) === "soft" ? "reconnect" : "replace" },
        isOptional: toJson(entries.get("note")) === "optional",
      })),
    pastUpset: async (_type, _object, { name }) => (name === "moved-on" ? "replaced" : undefined),
  },
  async planChange(type, change, context) {
    const planned = await provider.planChange(type, change, context);
    const reconnects = change.needs?.includes("reconnect");
    return reconnects ? { ...planned, value: object([...planned.value.entries, ["env", set(t.string, [])]]) } : planned;
  },
});

const box = (label, ...settings) => boxBlock(label, `name = "${label}"`, ...settings);

async function applied(...blocks) {
  const project = new Project(blocks.join(""));
  const { providers } = project.environment;
  project.extras.providers = async (source) =>
    source === "hashicorp/fake" ? linked(await providers(source)) : providers(source);
  // What is used is slow to make, so a user that did not wait for it would come first.
  project.hooks.before = (step) =>
    step === "create net" && new Promise((resolve) => setImmediate(() => setImmediate(resolve)));
  expect(await project.apply()).toEqual([]);
  return project;
}
const NEW_NET = { replaces: ["fake_box.net"] };

test.each(["fake_box.net.name", "fake_box.net.id", '"net"'])(
  "a user of %s is replaced around it",
  async (reference) => {
    const project = await applied(box("app", `uses = [${reference}]`), box("net"));
    expect(project.log).toEqual(["create net", "create app"]);
    expect(await project.apply(NEW_NET)).toEqual([]);
    expect(project.log).toEqual(["delete app", "delete net", "create net", "create app"]);
    expect(await project.preview()).toEqual([]);
    expect(await project.apply({ mode: "destroy" })).toEqual([]);
    expect(project.log).toEqual(["delete app", "delete net"]);
  },
);

test("a need that an update meets is held from the plan to the apply", async () => {
  const project = await applied(box("app", 'uses = ["net"]', 'note = "soft"'), box("net"));
  expect(await project.apply(NEW_NET)).toEqual([]);
  expect(project.log).toEqual(["delete net", "create net", "update app"]);
});

test("a replacement spreads through uses and references, and each object is read once", async () => {
  const project = await applied(
    box("last", 'uses = ["reader"]'),
    box("reader", "lifecycle { replace_triggered_by = [fake_box.app.id] }"),
    box("side", 'uses = ["app"]'),
    box("app", 'uses = ["net"]'),
    box("net"),
    'output "side" { value = fake_box.side.id }',
  );
  const reads = [];
  project.extras.onEvent = ({ kind, step }) => kind === "started" && reads.push(step.key);
  const { plan } = await project.plan(NEW_NET);
  expect(plan.changes.map(({ action }) => action)).toEqual(Array(5).fill("delete-create"));
  expect(plan.outputs[0].after.kind).toBe("unknown");
  expect(reads).toHaveLength(5);
});

test("the instances of one block wait for each other, and a failure skips those that wait", async () => {
  const project = await applied(
    boxBlock("all", 'for_each = { app = ["net"], net = [], other = [] }', "name = each.key", "uses = each.value"),
  );
  expect(project.log).toEqual(["create other", "create net", "create app"]);
  project.hooks.before = failing("create net");
  expect(await project.apply({ replaces: ['fake_box.all["net"]'] })).toHaveLength(1);
  expect(project.log.sort()).toEqual(["delete app", "delete net"]);
});

test("a renamed block is a replacement to the users of its name", async () => {
  const project = await applied(box("app", 'uses = ["net"]'), box("net"));
  project.texts = box("app", 'uses = ["net"]') + boxBlock("renamed", 'name = "net"');
  expect(await project.apply()).toEqual([]);
  expect(project.log).toEqual(["delete app", "delete net", "create net", "create app"]);
});

test.each([
  ["is dropped", "", ["update app", "delete net"]],
  ["gets another name", boxBlock("net", 'name = "next"'), ["create next", "update app", "delete net"]],
])("what %s stays until an update has let go of it", async (_, net, steps) => {
  const project = await applied(box("app", "uses = [fake_box.net.id]"), box("net"));
  project.texts = box("app", net && "uses = [fake_box.net.id]") + net;
  expect(await project.apply()).toEqual([]);
  expect(project.log).toEqual(steps);
});

test.each([
  ['note = "optional"', ["delete-create fake_box.net"]],
  ["", ["delete-create fake_box.app", "delete-create fake_box.net"]],
])("ignore_changes holds back only a user that can do without (%s)", async (note, expected) => {
  const project = await applied(
    box("app", 'uses = ["net"]', note, "lifecycle { ignore_changes = [uses] }"),
    box("net"),
  );
  expect(await project.preview(NEW_NET)).toEqual(expected);
});

test("prevent_destroy stops a replacement that follows from another", async () => {
  const project = await applied(box("app", 'uses = ["net"]', "lifecycle { prevent_destroy = true }"), box("net"));
  expect(await project.preview(NEW_NET)).toEqual(["main.tf:1 Instance cannot be destroyed"]);
});

test("what happened before the plan counts only with a refresh, and for an optional use only if it is declared", async () => {
  const users = [box("app", 'uses = ["moved-on"]'), box("free", 'uses = ["moved-on"]', 'note = "optional"')];
  const project = await applied(...users);
  expect(await project.preview()).toEqual(["delete-create fake_box.app"]);
  expect(await project.preview({ refresh: false })).toEqual([]);
});

test("a block that waits for its own user is refused in the plan", async () => {
  const project = await applied();
  project.texts = box("app", 'uses = ["net"]') + box("net", "depends_on = [fake_box.app]");
  expect(await project.preview()).toEqual(["main.tf:1 Resources cannot be ordered"]);
});
