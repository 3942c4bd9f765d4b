import type { Output } from "@/lib/config/module";
import type { Report } from "@/lib/config/report";
import type { Block } from "@/lib/hcl/ast";
import { blocksOfType, expressionOf, readContent } from "./body";
import { readConditions, readDependsOn, readName } from "./common-arguments";
import { constantBool, constantString } from "./constants";
import { readConstraint } from "./variable";

const shape = {
  required: ["value"],
  optional: ["type", "description", "sensitive", "ephemeral", "deprecated", "depends_on"],
  blocks: { precondition: [], postcondition: [] },
};

export function readOutput(block: Block, report: Report): Output | undefined {
  const content = readContent(block.body, shape, report);
  const { attributes } = content;
  const [value, type] = [attributes.get("value"), attributes.get("type")];
  for (const { header } of blocksOfType(content, "postcondition")) {
    report.error(header, "Postconditions are not allowed", "An output can have preconditions only.");
  }
  return (
    value && {
      name: readName(block.labels[0], "Invalid output name", report),
      value: expressionOf(value),
      constraint: type && readConstraint(type),
      description: constantString(attributes.get("description"), report),
      deprecated: constantString(attributes.get("deprecated"), report),
      sensitive: constantBool(attributes.get("sensitive"), report) ?? false,
      ephemeral: constantBool(attributes.get("ephemeral"), report) ?? false,
      dependsOn: readDependsOn(content, report),
      preconditions: readConditions(content, "precondition", report),
      span: block.header,
    }
  );
}
