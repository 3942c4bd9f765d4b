import type { Check, Resource } from "@/lib/config/module";
import type { Report } from "@/lib/config/report";
import type { Block } from "@/lib/hcl/ast";
import { blocksOfType, readContent, takeContent } from "./body";
import { readConditions, readDependsOn, readName, readRepetition } from "./common-arguments";
import { readLifecycle } from "./lifecycle";
import { readProviderUse } from "./provider";
import { readProvisioners } from "./provisioner";

const optional = ["count", "for_each", "provider", "depends_on"];
const shapes = {
  managed: { optional, blocks: { lifecycle: [], locals: [], provisioner: ["type"], connection: [] } },
  data: { optional, blocks: { lifecycle: [], locals: [] } },
};

export function readResource(block: Block, report: Report): Resource {
  const [mode, noun] = block.type === "data" ? (["data", "data source"] as const) : (["managed", "resource"] as const);
  const content = takeContent(block.body, shapes[mode], report);
  const type = readName(
    block.labels[0],
    mode === "data" ? "Invalid data source name" : "Invalid resource type name",
    report,
  );
  const provider = content.attributes.get("provider");
  for (const { header } of blocksOfType(content, "locals")) {
    report.error(header, `Reserved block type name in ${noun} block`, "Move this locals block to the top level.");
  }
  return {
    mode,
    type,
    name: readName(block.labels[1], mode === "data" ? "Invalid data resource name" : "Invalid resource name", report),
    body: content.rest,
    repetition: readRepetition(content, report),
    provider: provider ? readProviderUse(provider.value, report) : { name: type.split("_")[0], span: block.header },
    dependsOn: readDependsOn(content, report),
    ...readLifecycle(content, mode, report),
    provisioners: readProvisioners(content, report),
    span: block.header,
    typeSpan: block.labels[0].span,
  };
}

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
