import { expect, test } from "vitest";
import { parseExpression } from "@/lib/hcl/parser";
import { showValue } from "@/lib/values/describe";
import { evaluateInState, recordValue } from "./inspect";
import { boxBlock, Project } from "./testing";

const counted = (count) => boxBlock("a", `count = ${count}`, 'name = "a${count.index}"');

test.each([
  ["", "fake_box.a[1].name", '"a1"'],
  ["", 'fake_box.b["x"].name', '"x"'],
  [counted(1), "length(fake_box.a)", "2"],
  [counted(3), "length(fake_box.a)", "3"],
  [boxBlock("a", 'name = "a"'), "fake_box.a[1].name", '"a1"'],
  [counted(2), "fake_box.a[0].name == fake_box.b.x.name", "false"],
])("with the files %j, the console's %s is %s", async (text, source, expected) => {
  const project = new Project(counted(2) + boxBlock("b", 'for_each = toset(["x"])', "name = each.key"));
  await project.apply();
  project.texts = text;
  const { environment, state } = project;
  const stored = [];
  for (const record of state.records.values())
    stored.push({ address: record.address, value: await recordValue(environment.providers, record) });
  const expression = parseExpression({ name: "input", text: source });
  const value = await evaluateInState(environment, { state, variables: new Map() }, expression, undefined, stored);
  expect(showValue(value)).toBe(expected);
});
