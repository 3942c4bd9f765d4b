// Reads `rule` blocks. Nothing is evaluated here, so the web process and the browser may do it too.
import { readContent } from "@/lib/config/blocks/body";
import { Report } from "@/lib/config/report";
import type { Attribute, Block, Expression } from "@/lib/hcl/ast";
import { fail } from "@/lib/hcl/diagnostic";
import { parseFile } from "@/lib/hcl/parser";
import { positionAt, type SourceFile, type Span } from "@/lib/hcl/source";
import { didYouMean } from "@/lib/hcl/suggest";

const LEVELS = ["block", "warn"] as const;
const ACTIONS = ["create", "update", "replace", "delete"] as const;

export type Level = (typeof LEVELS)[number];
export type RuleAction = (typeof ACTIONS)[number];

export type Rule = Readonly<{
  name: string;
  level: Level;
  /** Absent for a rule about the whole run. */
  types?: readonly string[];
  actions?: readonly RuleAction[];
  require: Expression;
  message: Expression;
  fix?: Expression;
  span: Span;
}>;

export const EVERY_TYPE = "*";
export const DEFAULT_ACTIONS: readonly RuleAction[] = ["create", "update", "replace"];

const DOCKER_TYPES = ["container", "image", "network", "volume", "service", "secret", "config", "registry_image"].map(
  (name) => `docker_${name}`,
);

function textOf(node: Expression, argument: string): string {
  if (node.kind === "literal" && typeof node.value === "string") return node.value;
  return fail(node.span, `Invalid ${argument}`, "Only fixed text in quotes can go here.");
}

function oneOf<Word extends string>(words: readonly Word[], node: Expression, argument: string): Word {
  const text = textOf(node, argument);
  const choices = new Intl.ListFormat("en-GB", { type: "disjunction" });
  return (
    words.find((word) => word === text) ??
    fail(node.span, `Invalid ${argument}`, `It must be ${choices.format(words.map((word) => `"${word}"`))}.`)
  );
}

/** A mistyped type would match nothing, and the rule would pass in silence. */
function typeOf(node: Expression): string {
  const type = textOf(node, "type");
  const suggestion = DOCKER_TYPES.includes(type) ? "" : didYouMean(type, DOCKER_TYPES);
  if (type === EVERY_TYPE || (/^[\p{L}_][\p{L}\p{N}_-]*$/u.test(type) && !suggestion)) return type;
  const advice = suggestion || ` Name one, such as "docker_container", or write "${EVERY_TYPE}" for all.`;
  return fail(node.span, "Invalid type", `This is no type of resource.${advice}`);
}

function listOf<Item>(attribute: Attribute | undefined, read: (node: Expression) => Item): Item[] | undefined {
  if (!attribute) return undefined;
  const { name, value } = attribute;
  if (value.kind !== "tuple") fail(value.span, `Invalid ${name}`, `Write a list, as in ${name} = ["…"].`);
  if (value.items.length === 0)
    fail(value.span, `Invalid ${name}`, "With an empty list, the rule would never be asked.");
  return value.items.map(read);
}

function readRule({ labels: [label], body, header }: Block, report: Report): Rule | undefined {
  if (!/^[^\p{Cc}/]{1,100}$/u.test(label.text))
    report.error(label.span, "Invalid rule name", "A rule's name has 1 to 100 characters on one line, and no slash.");
  const shape = { required: ["level", "require", "message"], optional: ["types", "actions", "fix"] };
  const { attributes } = readContent(body, shape, report);
  const [level, require, message, fix] = [...shape.required, "fix"].map((name) => attributes.get(name)?.value);
  const types = report.attempt(() => listOf(attributes.get("types"), typeOf));
  const actions = report.attempt(() => listOf(attributes.get("actions"), (node) => oneOf(ACTIONS, node, "action")));
  if (!level || !require || !message) return undefined;
  return {
    name: label.text,
    level: oneOf(LEVELS, level, "level"),
    types,
    actions,
    require,
    message,
    fix,
    span: header,
  };
}

/** Throws a DiagnosticError with all that is wrong in the files. */
export function readRules(files: readonly SourceFile[]): Rule[] {
  const report = new Report();
  const rules = new Map<string, Rule>();
  for (const file of files) {
    const content = report.attempt(() => readContent(parseFile(file), { blocks: { rule: ["name"] } }, report));
    for (const rule of content?.blocks.flatMap((block) => report.attempt(() => readRule(block, report)) ?? []) ?? []) {
      const first = rules.get(rule.name)?.span;
      if (!first) rules.set(rule.name, rule);
      else {
        const place = `${first.file.name} line ${positionAt(first.file, first.start).line}`;
        report.error(rule.span, "Duplicate rule", `"${rule.name}" is already in ${place}. Rename or remove one.`);
      }
    }
  }
  report.throwErrors();
  return [...rules.values()];
}
