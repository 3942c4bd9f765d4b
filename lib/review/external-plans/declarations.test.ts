import { expect, test } from "vitest";
import { declarationsOf, referencesOf } from "./declarations";
import { planOf } from "./testing";

const declared = (root_module) => declarationsOf(planOf({ configuration: { root_module } }).configuration.root_module);
const resource = (expressions) => ({ address: "a.b", mode: "managed", expressions });

// As "Expression Representation" in Terraform's "JSON Output Format" lists them: each one, then its shorter forms.
// prettier-ignore
test.each([
  [["var.x"], [{ to: "var.x" }]],
  [["var.x", "var.xy"], [{ to: "var.x" }, { to: "var.xy" }]],
  [["c.d.id", "c.d"], [{ to: "c.d", attribute: "id" }]],
  [["c.d[0].id", "c.d[0]", "c.d"], [{ to: "c.d", key: "[0]", attribute: "id" }]],
  [['c.d["x.y]"].id', 'c.d["x.y]"]', "c.d"], [{ to: "c.d", key: '["x.y]"]', attribute: "id" }]],
  [["data.c.d.id", "data.c.d"], [{ to: "data.c.d", attribute: "id" }]],
  [["module.m.out", "module.m"], [{ to: "module.m.output.out" }]],
  [["count.index", "each.key", "path.module", "terraform.workspace"], []],
])("the references %j are %j", (references, expected) =>
  expect(referencesOf(declared({ resources: [resource({ x: { references } })] })[0])).toEqual(expected));

test("a reference in a nested block counts for the block, and a constant that looks like one does not", () => {
  const expressions = {
    rule: [{ inner: [{ x: { references: ["var.x"] } }] }],
    text: { constant_value: { references: ["var.y"] } },
  };
  expect(declared({ resources: [resource(expressions)] })[0].arguments).toEqual([
    ["rule", [{ to: "var.x" }]],
    ["text", []],
  ]);
});

test("a module's variable refers to its caller, and its blocks to the module", () => {
  const module = { variables: { x: {} }, resources: [resource({ x: { references: ["var.x"] } })] };
  const all = declared({ module_calls: { m: { expressions: { x: { references: ["var.outer"] } }, module } } });
  const targets = (id) => referencesOf(all.find((one) => one.id === id)).map(({ to }) => to);
  expect(targets("module.m.var.x")).toEqual(["var.outer"]);
  expect(targets("module.m.a.b")).toEqual(["module.m.var.x"]);
});
