// What must be masked, and what must not, comes from docs/imported-plans.md.
import { expect, test } from "vitest";
import { maskPlan } from "./mask";
import { entryOf, KEY, planOf, recordedPlan } from "./testing";

const kept = (plan) => JSON.stringify(maskPlan(plan, KEY).masked);

const SECRET = "planted-4f9a";
const creating = (address, after, after_sensitive?) => entryOf(address, ["create"], { after, after_sensitive });
const copy = creating("a.copy", { text: `uses ${SECRET}` });
const inRoot = (root_module) => ({ configuration: { root_module } });

test.each(["aws-after.terraform", "aws-after.tofu", "openstack.tofu"])(
  "nothing that was planted in %s is kept",
  (name) => {
    const plan = recordedPlan(name);
    expect(JSON.stringify(plan)).toContain("planted");
    expect(kept(plan)).not.toContain("planted");
  },
);

// prettier-ignore
test.each([
  ["a flagged attribute, and its copy", { resource_changes: [creating("a.b", { x: SECRET }, { x: true }), copy] }],
  ["what is flagged on one side only", { resource_changes: [entryOf("a.b", ["update"], { before: { x: SECRET }, after: { x: "new" }, after_sensitive: { x: true } })] }],
  ["a tag in tags_all", { resource_changes: [creating("a.b", { tags: { x: SECRET }, tags_all: { x: SECRET } }, { tags: true })] }],
  ["a container's log", { resource_changes: [creating("docker_container.job", { container_logs: SECRET })] }],
  ["an imported container's environment", { resource_changes: [entryOf("docker_container.web", ["delete", "create"], { before: { env: [`A=${SECRET}`] }, after: {}, importing: { id: "1" } })] }],
  ["a secret in an import's id", { resource_changes: [entryOf("a.b", ["no-op"], { before: { x: SECRET }, after: { x: SECRET }, after_sensitive: { x: true }, importing: { id: `db/${SECRET}` } })] }],
  ["a sensitive variable's copy", { variables: { x: { value: SECRET } }, ...inRoot({ variables: { x: { sensitive: true } } }), resource_changes: [copy] }],
  ["a constant for a module's sensitive variable", { ...inRoot({ module_calls: { m: { expressions: { x: { constant_value: SECRET } }, module: { variables: { x: { sensitive: true } } } } } }), resource_changes: [copy] }],
  ["a provider's credential", { configuration: { provider_config: { aws: { expressions: { secret_key: { constant_value: SECRET } } } } }, resource_changes: [copy] }],
  ["a sensitive output", { output_changes: { x: { actions: ["create"], after: SECRET, after_sensitive: true } } }],
  ["a secret in a check's message", { resource_changes: [creating("a.b", { x: SECRET }, { x: true })],
    checks: [{ address: { kind: "check", to_display: "check.c" }, instances: [{ address: { to_display: "check.c" }, status: "fail", problems: [{ message: `Not ${SECRET}.` }] }] }] }],
  ["a variable that no change shows", { variables: { x: { value: SECRET } } }],
  ["a text of an unchanged object", { resource_changes: [entryOf("a.b", ["no-op"], { before: { x: SECRET }, after: { x: SECRET } })] }],
  ["a data source's result", { prior_state: { values: { root_module: { child_modules: [{ resources: [{ address: "module.m.data.a.b", mode: "data", values: { x: SECRET } }] }] } } } }],
])("%s is masked", (_, parts) => expect(kept(planOf(parts))).not.toContain(SECRET));

test("a text that nothing flags shows in a change", () =>
  expect(kept(planOf({ resource_changes: [copy] }))).toContain(SECRET));

test("a secret that is a plain word does not hide a text that the configuration spells out", () => {
  const resources = [{ address: "a.b", mode: "managed", expressions: { image: { constant_value: "postgres:16" } } }];
  const resource_changes = [creating("a.b", { image: "postgres:16", password: "postgres" }, { password: true })];
  const text = kept(planOf({ ...inRoot({ resources }), resource_changes }));
  expect(text).toContain('"postgres:16"');
  expect(text).not.toContain('"postgres"');
});

test.each([
  ["aws-after.terraform", true],
  ["openstack.tofu", true],
  ["unchanged.terraform", false],
])("%s can be applied: %s", (name, expected) =>
  expect(maskPlan(recordedPlan(name), KEY).masked.applyable).toBe(expected),
);

test.each([
  ["openstack.tofu", []],
  ["openstack-target.tofu", [["warning", "leaves out openstack_compute_keypair_v2.deploy"]]],
  ["aws-after.terraform", [["warning", "Production is frozen this week."]]],
  [
    "errored.terraform",
    [
      ["error", "cannot be approved"],
      ["error", "The first must be b."],
    ],
  ],
])("%s has the notices %j", (name, expected) =>
  expect(maskPlan(recordedPlan(name), KEY).masked.diagnostics).toMatchObject(
    expected.map(([severity, words]) => ({ severity, detail: expect.stringContaining(words) })),
  ),
);
