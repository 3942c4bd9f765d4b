import type { Condition, Enabled, Repetition } from "@/lib/config/module";
import type { Report } from "@/lib/config/report";
import type { Attribute, Block, Expression, Label } from "@/lib/hcl/ast";
import { isName } from "@/lib/hcl/lexer";
import { traversals } from "@/lib/language/traversals";
import { blocksOfType, type Content, expressionOf, readContent } from "./body";
import { staticList, staticTraversal, unquoted } from "./constants";

export function readName({ text, span }: Label, summary: string, report: Report): string {
  const detail = "A name starts with a letter or an underscore, and goes on with those, digits and dashes.";
  if (!isName(text)) report.error(span, summary, detail);
  return text;
}

export function readRepetition({ attributes }: Content, report: Report): Repetition | undefined {
  const count = attributes.get("count");
  const forEach = attributes.get("for_each");
  if (count && forEach) {
    report.error(forEach.nameSpan, 'Invalid combination of "count" and "for_each"', "Keep only one of the two.");
  }
  if (count) return { kind: "count", expression: expressionOf(count) };
  return forEach && { kind: "for_each", expression: expressionOf(forEach) };
}

/** `content` is that of the block whose `lifecycle` has the argument. */
export function readEnabled(enabled: Attribute | undefined, content: Content, report: Report): Enabled | undefined {
  if (!enabled) return undefined;
  for (const [name, pair] of [
    ["count", '"count" and "enabled"'],
    ["for_each", '"enabled" and "for_each"'],
  ]) {
    const rival = content.attributes.get(name);
    if (rival) report.error(rival.nameSpan, `Invalid combination of ${pair}`, "Keep only one of the two.");
  }
  return { kind: "enabled", expression: expressionOf(enabled) };
}

export const readDependsOn = ({ attributes }: Content, report: Report): Expression[] =>
  staticList(attributes.get("depends_on"), report)
    .map((item) => unquoted(item, report))
    .filter((item) => report.attempt(() => staticTraversal(item)));

function readCondition(block: Block, report: Report): Condition[] {
  const { attributes } = readContent(block.body, { required: ["condition", "error_message"] }, report);
  const [condition, message] = [attributes.get("condition"), attributes.get("error_message")];
  if (!condition || !message) return [];
  if (traversals(expressionOf(condition)).length === 0) {
    const detail = "This condition refers to nothing, so it always comes out the same.";
    report.error(condition.value.span, `Invalid ${block.type} expression`, detail);
  }
  return [{ condition: expressionOf(condition), message: expressionOf(message), span: block.header }];
}

export const readConditions = (content: Pick<Content, "blocks">, type: string, report: Report): Condition[] =>
  blocksOfType(content, type).flatMap((block) => readCondition(block, report));
