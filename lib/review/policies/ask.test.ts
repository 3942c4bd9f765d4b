import { describe, expect, test } from "vitest";
import { dataLoss } from "@/lib/review/findings/detectors/data-loss";
import { created, deleted, findingsOf, forgotten, kept, replaced } from "@/lib/review/findings/testing";
import { askRules } from "./ask";
import { builtInSource } from "./built-in";
import { Enforcer } from "./enforcer";
import { covers } from "./exceptions";
import { lintRules } from "./lint";
import { registryEntry } from "./registries";
import { readRules } from "./rules";

const read = (text) => readRules([{ name: "test.hcl", text }]);
const blocking = (require, types = 'types = ["t"]') =>
  `rule "r" {\nlevel = "block"\n${types}\nrequire = ${require}\nmessage = "No."\n}`;
const runOf = (changes, findings = []) => ({ workspace: "app", changes, findings });

test("keep_data blocks what erases a volume, and nothing else", async () => {
  const changes = [
    deleted("docker_volume.gone", '{ name = "gone" }'),
    replaced("docker_volume.anew", '{ name = "anew" }'),
    replaced("docker_container.anonymous", '{ volumes = [{ container_path = "/data" }] }'),
    replaced("docker_container.named", '{ volumes = [{ container_path = "/data", volume_name = "kept" }] }'),
    forgotten("docker_volume.let_go", '{ name = "let_go" }'),
    deleted("docker_volume.bound", '{ name = "bound", driver_opts = { device = "/srv" } }'),
  ];
  const found = askRules(
    read(builtInSource("keep_data", "block", [])),
    runOf(changes, await findingsOf(dataLoss, changes)),
  );
  expect(found.map(({ address }) => address)).toEqual([
    "docker_volume.gone",
    "docker_volume.anew",
    "docker_container.anonymous",
  ]);
});

test("a container is not blocked for an image that the plan leaves alone", () => {
  const changes = [
    kept("docker_image.old", '{ name = "evil.example/app:latest", image_id = "sha256:abc" }'),
    created("docker_container.web", '{ image = "sha256:abc" }'),
  ];
  expect(askRules(read(builtInSource("listed_registries", "block", ["ghcr.io"])), runOf(changes))).toEqual([]);
});

test("changes that look alike to a rule share no verdict that one of them has not earned", () => {
  const inputs = ["1", '"1"', "[1]", '["1"]', "{ a = 1 }", "null", "later", '"a-${later}"', '"b-${later}"', "1"];
  const changes = inputs.map((input, index) => created(`t.a[${index}]`, `{ input = ${input} }`));
  for (const require of ["change.after.input == 1", "change.after.input == [1]", 'change.after.input != "b-x"']) {
    const rules = read(blocking(require));
    expect(askRules(rules, runOf(changes))).toEqual(changes.flatMap((change) => askRules(rules, runOf([change]))));
  }
});

test("past a limit, the instances of a block share a finding", () => {
  const changes = ["t.a[0]", "t.a[1]", "t.a[2]", "t.b"].map((address) => created(address, "{}"));
  expect(askRules(read(blocking("false")), runOf(changes), { mostOfARule: 1 })).toMatchObject([
    { address: "t.a[0]" },
    { address: "t.a", message: expect.stringContaining("2 instances") },
    { address: "t.b" },
  ]);
});

describe("during an apply", () => {
  const [a, b] = ["t.a", "t.b"].map((address) => (id) => created(address, `{ id = ${id} }`));
  const enforcer = (text, exceptions = []) => new Enforcer(read(text), runOf([a("later"), b("later")]), exceptions);

  test("an unknown result is asked before its step, and again once the object is there", () => {
    const held = enforcer(blocking('change.after.id != "bad"'));
    expect(held.atStart()).toBeUndefined();
    expect(held.beforeStep(a('"bad"'))).toMatchObject({ address: "t.a" });
    expect(held.beforeStep(b("later"))).toBeUndefined();
    expect(held.afterStep(b('"bad"'))).toMatchObject({ address: "t.b" });
  });

  test.each([
    ["the whole run", ""],
    ["each change", 'types = ["t"]'],
  ])("a rule about %s is asked once what it reads of the others is known", (_what, types) => {
    const held = enforcer(blocking("run.changes[0].after.id != run.changes[1].after.id", types));
    expect(held.atStart()).toBeUndefined();
    expect(held.afterStep(a('"same"'))).toBeUndefined();
    expect(held.afterStep(b('"same"'))).toMatchObject({ rule: "r" });
  });

  test("an exception covers only its address", () =>
    expect(enforcer(blocking("false"), [{ rule: "r", address: "t.a" }]).atStart()).toMatchObject({ address: "t.b" }));
});

test.each([
  ["t.a", 't.a["x]"]', true],
  ["module.m.t.a", 'module.m["k"].t.a[0]', true],
  ["t.a", "t.ab", false],
  ["t.a[0]", "t.a[1]", false],
  ["t.a", "", false],
  [null, "", true],
])("an exception for %s covers %s: %s", (address, found, expected) => {
  expect(covers({ rule: "r", address }, { rule: "r", address: found })).toBe(expected);
  expect(covers({ rule: "other", address }, { rule: "r", address: found })).toBe(false);
});

test.each([
  ["https://GHCR.io/acme/", "ghcr.io/acme"],
  ["index.docker.io/library", "docker.io/library"],
  ["registry:5000", "registry:5000"],
  ["acme", undefined],
  ['ghcr.io/"${x}', undefined],
])("the registry %s is %s", (text, entry) => expect(registryEntry(text)).toBe(entry));

test.each([
  ["", "No rule"],
  [blocking("var.x"), "Unknown variable"],
  [blocking("change.after.x", ""), "Unknown variable"],
  [blocking("alltrue([for change in run.changes : change.after.x])", ""), undefined],
])("the editor says of %j: %s", (text, summary) =>
  expect(lintRules({ name: "test", text }).problems[0]?.summary).toBe(summary),
);
