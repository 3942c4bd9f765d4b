import { isLocalSource } from "@/lib/config/load/file-kinds";
import { parseRegistrySource } from "@/lib/config/load/installed-modules";
import { isConstraint } from "@/lib/config/load/versions";
import type { ModuleCall, ProviderName } from "@/lib/config/module";
import type { Report } from "@/lib/config/report";
import type { Attribute, Block } from "@/lib/hcl/ast";
import { traversals } from "@/lib/language/traversals";
import { takeContent } from "./body";
import { readDependsOn, readName, readRepetition } from "./common-arguments";
import { constantString } from "./constants";
import { readCallLifecycle } from "./lifecycle";
import { readProviderName, readProviderUse } from "./provider";

const shape = {
  required: ["source"],
  optional: ["version", "count", "for_each", "depends_on", "providers"],
  blocks: { lifecycle: [], locals: [], provider: ["name"] },
};

function readPassedProviders(attribute: Attribute | undefined, report: Report): Map<string, ProviderName> {
  const passed = new Map<string, ProviderName>();
  if (attribute && attribute.value.kind !== "object") {
    report.error(attribute.value.span, "Invalid expression", "Write a map, such as { docker = docker.remote }.");
  }
  for (const { key, value } of attribute?.value.kind === "object" ? attribute.value.entries : []) {
    const { name } = readProviderName(key, report);
    if (passed.has(name)) report.error(key.span, "Duplicate provider address", `Pass ${name} only once.`);
    passed.set(name, readProviderUse(value, report));
  }
  return passed;
}

export function readCall(block: Block, report: Report): ModuleCall | undefined {
  const content = takeContent(block.body, shape, report);
  const isEnabling = content.blocks.some(({ type, body }) => type === "lifecycle" && body.attributes.has("enabled"));
  for (const { type, header } of content.blocks) {
    if (type === "lifecycle" && isEnabling) continue;
    const detail = `A module block cannot hold a ${type} block${type === "lifecycle" ? ", except to set enabled" : ""}.`;
    report.error(header, "Reserved block type name in module block", detail);
  }
  const written = content.attributes.get("source");
  if (written && traversals(written.value).length > 0) {
    const detail = "Plandock loads modules before it reads variables. Write the source as a plain string.";
    return report.error(written.value.span, "Unknown module source", detail);
  }
  const source = constantString(written, report);
  if (!written || source === undefined) return undefined;
  const version = constantString(content.attributes.get("version"), report);
  if (version !== undefined && !parseRegistrySource(source)) {
    const detail = "Only a module from a registry has versions. Remove the version argument.";
    report.error(written.value.span, "Invalid registry module source address", detail);
  } else if (version !== undefined && !isConstraint(version)) {
    const { span } = content.attributes.get("version")!.value;
    report.error(span, "Invalid version constraint", 'Write a constraint such as "~> 1.5" or ">= 1.2, < 2.0".');
  } else if (!isLocalSource(source) && !/:|\..*\/|\/.*\/|^\//.test(source)) {
    const detail = `The path to a folder starts with ./ or ../, as in "./${source}".`;
    report.error(written.value.span, "Invalid module source address", detail);
  }
  return {
    name: readName(block.labels[0], "Invalid module instance name", report),
    source,
    sourceSpan: written.value.span,
    version,
    inputs: content.rest,
    repetition: readRepetition(content, report),
    enabled: isEnabling ? readCallLifecycle(content, report) : undefined,
    dependsOn: readDependsOn(content, report),
    providers: readPassedProviders(content.attributes.get("providers"), report),
    span: block.header,
  };
}
