// What is expected follows from the configurations in e2e/external-plans, and the commands in its `record`.
import { expect, test } from "vitest";
import { redact } from "@/lib/review/testing";
import { analyseExternalPlan } from "./analyse";
import { graphOf } from "./graph";
import { maskPlan } from "./mask";
import { changeSetOf } from "./masked-plan";
import { KEY, recordedPlan } from "./testing";

const [before, after] = ["aws-before", "aws-after"].map((name) => maskPlan(recordedPlan(`${name}.terraform`), KEY));
const analyse = (earlier?) => analyseExternalPlan(after, { earlier, redact, root: "" });
const { review, findings } = await analyse(before);

const originsIn = ({ causes }, key) => causes[key]?.map(({ origin }) => origin) ?? [];

test.each([
  ["aws_key_pair.team[0]", ["var.teams"]],
  ["aws_key_pair.team[2]", ["var.teams"]],
  ['module.network.aws_subnet.zone["a"]', ["var.first_block"]],
  ["aws_ssm_parameter.subnet", ['module.network.aws_subnet.zone["a"]']],
  ["aws_ssm_parameter.db", ["var.db_password"]],
  ["aws_iam_role.app", ["drift"]],
  ["aws_security_group.web", []],
])("by its references alone, %s changes because of %j", (key, expected) =>
  expect([...new Set(originsIn(review, key))]).toEqual(expected),
);

test("with no earlier plan, no variable is a cause", async () =>
  expect(originsIn((await analyse()).review, "aws_key_pair.team[0]")).toEqual([]));

test("a list that loses its first item, and a renamed block, are found", () =>
  expect(findings.map(({ code }) => code)).toEqual(expect.arrayContaining(["index-shift", "rename"])));

test.each([
  ["aws_key_pair.team", "var.teams"],
  ["module.network.var.first_block", "var.first_block"],
  ["aws_ssm_parameter.subnet", "module.network.output.subnet_id"],
  ["aws_security_group.web", "local.tags"],
])("in the graph, %s needs %s", (id, needed) => {
  const graph = graphOf(after.masked.declarations, changeSetOf(after.masked));
  expect(graph.find((node) => node.id === id).needs).toContain(needed);
});

function edges(written, recorded) {
  const declarations = ["a.x", "a.y"].map((id) => ({ id, kind: "resource", arguments: [], after: written[id] ?? [] }));
  const plan = changeSetOf({ ...after.masked, changes: [], dependencies: Object.entries(recorded) });
  return graphOf(declarations, plan).flatMap(({ id, needs }) => needs.map((needed) => `${id} → ${needed}`));
}

test.each([
  [{}, { "a.x": ["a.y"] }, ["a.x → a.y"]],
  [{ "a.x": ["a.y"] }, { "a.y": ["a.x"] }, ["a.x → a.y"]],
  [{ "a.y": ["a.x"] }, { "a.x": ["a.y"] }, ["a.y → a.x"]],
])("with the configuration's edges %j and the state's %j, the graph has %j", (written, recorded, expected) =>
  expect(edges(written, recorded)).toEqual(expected),
);
