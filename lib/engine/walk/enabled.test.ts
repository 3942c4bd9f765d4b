// What is expected is what OpenTofu 1.11.5 does.
import { expect, test } from "vitest";
import { loadConfiguration } from "@/lib/config/load/load";
import { brief, filesOf, thrownBy } from "@/lib/config/testing";
import { boxBlock, Project } from "@/lib/engine/testing";
import { toJson } from "@/lib/values/json";

const enabled = (value) => `lifecycle { enabled = ${value} }`;
const box = (...settings) => boxBlock("a", 'name = "a"', ...settings);
const call = (...settings) => `module "m" {\nsource = "./m"\n${settings.join("\n")}\n}\n`;
const withModule = (text) => ({
  "main.tf": text,
  "m/main.tf": `${boxBlock("x", 'name = "x"')}output "o" { value = 1 }`,
});
const reasons = async (project) => (await project.plan()).plan.changes.map(({ reason }) => reason);

test("a resource, a data source and a module are there without a key, and are null when they are not enabled", async () => {
  const project = new Project(
    withModule(`variable "on" { default = true }
      ${box(enabled("var.on"))}${call(enabled("var.on"))}
      data "local_file" "d" {\nfilename = "${import.meta.filename}"\n${enabled("var.on")}\n}
      output "all" {
        value = [fake_box.a != null ? fake_box.a.name : "none", fake_box.a[*].name, try(module.m.o, 0), module.m == null, length(data.local_file.d[*].content)]
      }`),
  );
  expect(await project.apply()).toEqual([]);
  expect([...project.state.records.keys()]).toEqual(["data.local_file.d", "fake_box.a", "module.m.fake_box.x"]);
  expect(toJson(project.state.outputs.get("all"))).toEqual(["a", ["a"], 1, false, 1]);

  project.texts["main.tf"] = project.texts["main.tf"].replace("default = true", "default = false");
  expect(await reasons(project)).toEqual(["delete_because_enabled_false", "delete_because_no_module"]);
  expect(await project.apply()).toEqual([]);
  expect([project.state.records.size, project.world.size]).toEqual([0, 0]);
  expect(toJson(project.state.outputs.get("all"))).toEqual(["none", [], 0, true, 0]);
  expect(await project.preview()).toEqual([]);
});

test("an object moves between count = 1 and enabled", async () => {
  const project = new Project(withModule(box("count = 1") + call("count = 1")));
  await project.apply();
  for (const [resource, key] of [
    [enabled(true), "fake_box.a"],
    ["count = 1", "fake_box.a[0]"],
  ]) {
    project.texts = withModule(box(resource) + call(enabled(true)));
    expect(await project.apply()).toEqual([]);
    expect(project.log).toEqual([]);
    expect([...project.state.records.keys()]).toEqual([key, "module.m.fake_box.x"]);
  }
  project.texts = withModule(box(enabled(false)) + call(enabled(true)));
  expect(await project.preview()).toEqual(["delete fake_box.a"]);
});

test("a moved block takes a module from enabled to count", async () => {
  const project = new Project(withModule(call(enabled(true))));
  await project.apply();
  project.texts = withModule(`${call("count = 1")}moved {\nfrom = module.m\nto = module.m[0]\n}`);
  expect(await project.preview()).toEqual([]);
});

test.each(["null", "1", '"yes"', "sensitive(true)", "var.e", 'fake_box.u.id != ""'])(
  "enabled cannot be %s",
  async (value) => {
    const others = `${boxBlock("u", 'name = "u"')}variable "e" {\ndefault = true\nephemeral = true\n}`;
    for (const block of [box, call])
      expect(await new Project(withModule(block(enabled(value)) + others)).preview()).toEqual([
        "main.tf:3 Invalid enabled argument",
      ]);
  },
);

test.each([
  [box(enabled('"true"')), "create fake_box.a"],
  [`${box(enabled(false))}output "o" { value = fake_box.a.id }`, "main.tf:5 Attempt to get attribute from null value"],
  [`${call(enabled(false))}output "o" { value = module.m.o }`, "main.tf:5 Attempt to get attribute from null value"],
  [`${box(enabled(true))}output "o" { value = fake_box.a[0].id }`, "main.tf:5 Unexpected resource instance key"],
  [box(enabled(false)) + boxBlock("b", 'name = "b"', "depends_on = [fake_box.a]"), "create fake_box.b"],
])("%j gives %s", async (text, expected) => expect(await new Project(withModule(text)).preview()).toEqual([expected]));

test.each([
  [box("count = 1", enabled(true)), 'main.tf:3 Invalid combination of "count" and "enabled"'],
  [box("for_each = {}", enabled(true)), 'main.tf:3 Invalid combination of "enabled" and "for_each"'],
  [call("count = 1", enabled(true)), 'main.tf:3 Invalid combination of "count" and "enabled"'],
  [call("lifecycle {\nenabled = true\nprevent_destroy = true\n}"), "main.tf:5 Unsupported argument"],
])("%j does not load", (text, expected) =>
  expect(thrownBy(() => loadConfiguration(filesOf(withModule(text)))).map(brief)).toEqual([expected]),
);
