import { expect, test } from "vitest";
import { referenceGraph } from "@/lib/config/graph/graph";
import { boxBlock, Project } from "@/lib/engine/testing";
import { toJson } from "@/lib/values/json";
import { t } from "@/lib/values/type";
import { string } from "@/lib/values/value";
import { decodeBody } from "./decode";
import { baseScope } from "./scope";
import { Workings } from "./workings";

function argumentsOf(workings, { configuration }, block, key = block) {
  const found = [];
  workings.eachArgument(key, referenceGraph(configuration).get(block), (_, value) => found.push(toJson(value)));
  return found;
}

test("only what owes nothing to a resource is handed out, as it was before its conversion", async () => {
  const { workings, environment } = await new Project(
    `locals {\n plain = 1\n derived = fake_box.base.name\n}\n${boxBlock("base", 'name = "base"')}` +
      boxBlock("one", "name = local.plain", "note = local.derived") +
      boxBlock("many", "for_each = { a = local.derived }", 'name = "many"', "note = each.value"),
  ).plan({ keepsWorkings: true });
  expect(argumentsOf(workings, environment, "fake_box.one")).toEqual([1]);
  expect(argumentsOf(workings, environment, "fake_box.many", 'fake_box.many["a"]')).toEqual(["many"]);
});

test("nothing is noted in a dynamic block, whatever its iterator is called", () => {
  const dynamic = 'dynamic "tag" {\n for_each = ["a", "b"]\n iterator = each\n content { text = each.value }\n}';
  const { environment } = new Project(boxBlock("web", 'name = "web"', dynamic));
  const workings = new Workings({ ...environment, variables: new Map() });
  const { resource, module } = referenceGraph(environment.configuration).get("fake_box.web");
  const text = { type: t.string, optional: true };
  const schema = { attributes: { name: text }, blocks: { tag: { nesting: "list", attributes: { text } } } };
  const scope = workings.noting("fake_box.web", baseScope(environment, module, { phase: "plan", planTime: "" }));
  expect(toJson(decodeBody(resource.body, schema, scope)).tag).toHaveLength(2);
  expect(argumentsOf(workings, environment, "fake_box.web")).toEqual(["web"]);
});

test("workings hold for other inputs only if all that the plan read is the same", async () => {
  const texts = { "main.tf": `variable "a" { default = "a" }\n${boxBlock("web", 'name = file("read")')}`, read: "x" };
  const { workings, plan } = await new Project(texts).plan({ keepsWorkings: true });
  const holdFor = (files, inputs = {}) =>
    workings.holdFor({ ...new Project({ ...texts, ...files }).environment, variables: plan.variables, ...inputs });
  expect(holdFor({ unread: "y" })).toBe(true);
  expect(holdFor({ read: "y" })).toBe(false);
  expect(holdFor({}, { workspace: "other" })).toBe(false);
  expect(holdFor({}, { variables: new Map([["a", string("b")]]) })).toBe(false);
});
