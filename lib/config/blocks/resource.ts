import type { Check, Ephemeral, Resource } from "@/lib/config/module";
import type { Report } from "@/lib/config/report";
import type { Block } from "@/lib/hcl/ast";
import { blocksOfType, readContent, takeContent } from "./body";
import { readConditions, readDependsOn, readName, readRepetition } from "./common-arguments";
import { readLifecycle } from "./lifecycle";
import { readProviderUse } from "./provider";
import { readProvisioners } from "./provisioner";

const optional = ["count", "for_each", "provider", "depends_on"];
const blocks = { lifecycle: [], locals: [] };
const modes = {
  managed: {
    shape: { optional, blocks: { ...blocks, provisioner: ["type"], connection: [] } },
    noun: "resource",
    labels: ["resource type name", "resource name"],
  },
  data: { shape: { optional, blocks }, noun: "data source", labels: ["data source name", "data resource name"] },
  ephemeral: {
    shape: { optional, blocks },
    noun: "ephemeral resource",
    labels: ["ephemeral resource type", "ephemeral resource name"],
  },
};

function readAs<Mode extends keyof typeof modes>(
  mode: Mode,
  block: Block,
  report: Report,
): Omit<Resource, "mode"> & { mode: Mode } {
  const { shape, noun, labels } = modes[mode];
  const content = takeContent(block.body, shape, report);
  const type = readName(block.labels[0], `Invalid ${labels[0]}`, report);
  const provider = content.attributes.get("provider");
  for (const { header } of blocksOfType(content, "locals")) {
    report.error(header, `Reserved block type name in ${noun} block`, "Move this locals block to the top level.");
  }
  return {
    mode,
    type,
    name: readName(block.labels[1], `Invalid ${labels[1]}`, report),
    body: content.rest,
    repetition: readRepetition(content, report),
    provider: provider ? readProviderUse(provider.value, report) : { name: type.split("_")[0], span: block.header },
    dependsOn: readDependsOn(content, report),
    span: block.header,
    typeSpan: block.labels[0].span,
    ...readLifecycle(content, mode, report),
    provisioners: readProvisioners(content, report),
  };
}

export const readResource = (block: Block, report: Report): Resource =>
  readAs(block.type === "data" ? "data" : "managed", block, report);

export const readEphemeral = (block: Block, report: Report): Ephemeral => readAs("ephemeral", block, report);

export function readCheck(block: Block, report: Report): Check & { sources: Resource[] } {
  const content = readContent(block.body, { blocks: { assert: [], data: ["type", "name"] } }, report);
  const name = readName(block.labels[0], "Invalid check block name", report);
  const assertions = readConditions(content, "assert", report);
  if (assertions.length === 0) report.error(block.header, "Zero assert blocks", "Add an assert block to this check.");
  const sources = blocksOfType(content, "data").map((data) => ({ ...readResource(data, report), check: name }));
  for (const { span } of sources.slice(1)) {
    report.error(span, "Multiple data resource blocks", "A check can hold one data source.");
  }
  for (const { repetition, enabled } of sources) {
    const detail = "A data source inside a check has one instance.";
    if (repetition) report.error(repetition.expression.span, `Invalid "${repetition.kind}" attribute`, detail);
    if (enabled) report.error(enabled.expression.span, "Invalid lifecycle block", detail);
  }
  return { name, assertions, sources, span: block.header };
}
