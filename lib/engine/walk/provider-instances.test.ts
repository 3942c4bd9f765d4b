// What is expected is what OpenTofu 1.11.5 does.
import { expect, test } from "vitest";
import { loadConfiguration } from "@/lib/config/load/load";
import { brief, filesOf, thrownBy } from "@/lib/config/testing";
import { findDrift } from "@/lib/engine/drift";
import { boxBlock, Project } from "@/lib/engine/testing";
import { readStateFile, writeStateFile } from "@/lib/state/file";

const BOTH = '{ east = "e", west = "w" }';
const EAST = '{ east = "e" }';
const ON = 'provider["registry.terraform.io/hashicorp/fake"].on';
const provider = (forEach) => `provider "fake" {\nalias = "on"\nfor_each = ${forEach}\nhost = each.value\n}\n`;
const boxes = (forEach) => boxBlock("a", `for_each = ${forEach}`, "provider = fake.on[each.key]", "name = each.key");
const single = (use) => boxBlock("a", `provider = ${use}`, 'name = "a"');
const call = (name, use, rest = "") =>
  `module "${name}" {\nsource = "./${name}"\nproviders = { fake = ${use} }\n${rest}\n}\n`;

test("each instance goes to its own provider, state says which, and that must outlast its objects", async () => {
  const project = new Project(provider(BOTH) + boxes(BOTH));
  expect(await project.apply()).toEqual([]);
  expect(project.log.sort()).toEqual(["create east at e", "create west at w"]);
  const [resource] = JSON.parse(writeStateFile(project.state)).resources;
  expect(resource).not.toHaveProperty("provider");
  expect(resource.instances.map(({ provider }) => provider)).toEqual([`${ON}["east"]`, `${ON}["west"]`]);
  expect(await project.preview()).toEqual([]);
  const { state } = project;
  expect(await findDrift(project.environment, { state, variables: new Map() }, [...state.records.values()])).toEqual({
    drift: [],
    diagnostics: [],
  });

  project.texts = provider(EAST) + boxes(EAST);
  expect(await project.preview()).toEqual(["main.tf:1 Provider instance not present"]);
  project.texts = "";
  expect(await project.preview()).toContain("Provider configuration not present");
  project.texts = provider(BOTH) + boxes(EAST);
  expect(await project.apply()).toEqual([]);
  expect(project.log).toEqual(["delete west at w"]);
  project.texts = provider(EAST);
  expect(await project.preview()).toEqual(['delete fake_box.a["east"]']);
  project.texts += boxes(EAST);
  expect(await project.apply({ mode: "destroy" })).toEqual([]);
  expect(project.log).toEqual(["delete east at e"]);
});

test("a module call passes one instance on, to the modules below it too", async () => {
  const project = new Project({
    "main.tf":
      provider(BOTH) +
      call("m", "fake.on[local.keys[count.index]]", "count = 2") +
      'locals { keys = ["west", "east"] }',
    "m/main.tf": `${boxBlock("x", 'name = "x"')}module "n" { source = "./n" }`,
    "m/n/main.tf": boxBlock("y", 'name = "y"'),
  });
  expect(await project.apply()).toEqual([]);
  expect(project.log.sort()).toEqual(["create x at e", "create x at w", "create y at e", "create y at w"]);
  expect(project.state.records.get("module.m[0].module.n.fake_box.y").provider).toBe(`${ON}["west"]`);
});

test("objects stay when their provider gains for_each, and when it loses it", async () => {
  const plain = `provider "fake" {\nalias = "on"\nhost = "e"\n}\n${single("fake.on")}`;
  const project = new Project(plain);
  await project.apply();
  for (const [text, address] of [
    [provider(BOTH) + single('fake.on["east"]'), `${ON}["east"]`],
    [plain, ON],
  ]) {
    project.texts = text;
    expect(await project.apply()).toEqual([]);
    expect([project.log, project.state.records.get("fake_box.a").provider]).toEqual([[], address]);
  }
});

test("a key may hold anything, and is read as OpenTofu spells it", async () => {
  const odd = '{ "a\\"].b[\\"$${c}é" = "e" }';
  const project = new Project(provider(odd) + boxes(odd));
  expect(await project.apply()).toEqual([]);
  const file = JSON.parse(writeStateFile(project.state));
  const [instance] = file.resources[0].instances;
  instance.provider = instance.provider.replace("terraform.io", "opentofu.org").replace("é", "\\u00e9");
  project.state = readStateFile(JSON.stringify(file));
  project.texts = provider(odd);
  expect(await project.apply()).toEqual([]);
  expect(project.log).toEqual(['delete a"].b["${c}é at e']);
});

const OTHER = `${boxBlock("u", 'name = "u"')}locals { id = fake_box.u.id }`;

test.each([
  [provider("{ a = local.id }"), ["main.tf:3 Dynamic value in static context"]],
  [provider(`sensitive(${BOTH})`), ["main.tf:3 Invalid for_each argument"]],
  [provider('["a"]'), ["main.tf:3 Invalid for_each argument"]],
  [provider(BOTH) + single('fake.on["north"]'), ["main.tf:7 Provider instance not present"]],
  [provider(BOTH) + single('fake.on[sensitive("east")]'), ["main.tf:7 Invalid provider instance key"]],
  [provider(BOTH) + single("fake.on[local.id]"), ["main.tf:7 Invalid provider instance key"]],
  [provider(BOTH) + single("fake.on[null]"), ["main.tf:7 Invalid provider instance key"]],
  [provider('{ "0" = "e" }') + single("fake.on[0]"), ["create fake_box.a", "create fake_box.u"]],
  [provider("{}") + boxes("{}"), ["create fake_box.u"]],
])("%j gives %j", async (text, expected) => expect(await new Project(text + OTHER).preview()).toEqual(expected));

test.each([
  [provider(`{ (nonsensitive(var.secret)) = "e" }`) + single('fake.on["east"]'), "Invalid for_each argument"],
  [provider(BOTH) + single("fake.on[nonsensitive(var.secret)]"), "Provider instance not present"],
])("on the server, %j does not show the secret", async (text, summary) => {
  const project = new Project(`${text}variable "secret" { sensitive = true }`);
  project.extras = { conceals: true };
  const { diagnostics } = await project.plan({ variables: { secret: "hunter2" } });
  expect(diagnostics).toMatchObject([{ summary, detail: expect.not.stringContaining("hunter2") }]);
});

const load = (text) => loadConfiguration(filesOf({ "main.tf": text, "m/main.tf": "" }));

test.each([
  ['provider "fake" { for_each = {} }', 'main.tf:1 Alias required when using "for_each"'],
  [provider(BOTH) + single("fake.on"), "main.tf:7 Invalid resource provider configuration"],
  [provider(BOTH) + call("m", "fake.on"), "main.tf:8 Invalid module provider configuration"],
  [`provider "fake" { alias = "on" }\n${single('fake.on["a"]')}`, "main.tf:3 Invalid resource provider configuration"],
  [single('fake["a"]'), "main.tf:2 Invalid provider configuration reference"],
])("%j does not load", (text, expected) => expect(thrownBy(() => load(text)).map(brief)).toEqual([expected]));

test("repeating a resource over its provider's own collection is warned of", () => {
  expect(load(provider("var.all") + boxes("var.all")).warnings.map(brief)).toEqual([
    "main.tf:7 Provider configuration for_each matches resource",
  ]);
  expect(load(provider("var.all") + boxes("var.some")).warnings).toEqual([]);
});
