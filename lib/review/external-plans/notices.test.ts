// The plans have the shape that OpenTofu 1.11.5 prints, in which nothing tells of `enabled`.
import { expect, test } from "vitest";
import { declarationGraph } from "@/lib/config/graph/graph";
import { loadConfiguration } from "@/lib/config/load/load";
import { filesOf } from "@/lib/config/testing";
import { redact } from "@/lib/review/testing";
import { analyseExternalPlan } from "./analyse";
import { maskPlan } from "./mask";
import { entryOf, KEY, planOf } from "./testing";

const block = (name) => ({ address: `box.${name}`, mode: "managed", provider_config_key: "box" });
const tofuPlan = (parts = {}) =>
  planOf({
    terraform_version: "1.11.5",
    complete: undefined,
    variables: { on: { value: false } },
    resource_changes: [entryOf("box.a", ["create"], { after: {} })],
    configuration: { root_module: { resources: [block("a"), block("b")] } },
    ...parts,
  });

async function noticesWith(plan, lifecycle?) {
  const files = filesOf(
    `variable "on" {}\nresource "box" "a" {}\nresource "box" "b" {\nlifecycle { ${lifecycle ?? ""} }\n}`,
  );
  const configuration = loadConfiguration(files);
  const graph = declarationGraph(configuration).map(({ address, kind, dependsOn }) => ({
    id: address,
    kind,
    needs: dependsOn,
  }));
  const source = lifecycle === undefined ? undefined : { configuration, files, graph, workspace: "default" };
  const { diagnostics } = await analyseExternalPlan({ ...maskPlan(plan, KEY), source }, { redact, root: "" });
  return diagnostics.map(({ detail }) => detail);
}

const UNSURE = "It leaves out box.b. OpenTofu does not say whether a block is not enabled, or was not planned.";

test.each([
  [undefined, [UNSURE]],
  ["enabled = var.on", []],
  ["enabled = !var.on", [UNSURE]],
])("with the source's lifecycle { %s }, a block with no change gives %j", async (lifecycle, expected) =>
  expect(await noticesWith(tofuPlan(), lifecycle)).toEqual(expected),
);

test.each([
  ["is older than enabled", { terraform_version: "1.10.6" }],
  ["passes over an object in state", { prior_state: { values: { root_module: { resources: [block("b")] } } } }],
])("a plan that %s was made with -target", async (_what, parts) =>
  expect(await noticesWith(tofuPlan(parts))).toEqual(["It was made with -target or -exclude, and leaves out box.b."]),
);
