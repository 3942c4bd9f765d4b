import { isOverridePath, isVariableFile } from "@/lib/config/load/file-kinds";
import type { Block, Body, Expression } from "@/lib/hcl/ast";
import { type Diagnostic, DiagnosticError, error, warning } from "@/lib/hcl/diagnostic";
import { parseJsonFile } from "@/lib/hcl/json";
import { parseFile } from "@/lib/hcl/parser";
import { didYouMean } from "@/lib/hcl/suggest";
import type { Scope } from "./scope";
import { LANGUAGE, named, type Shape } from "./shapes";

/** What these name need not be declared, or is no reference at all. */
const WITHOUT_REFERENCES = new Set(["variable", "terraform", "moved", "removed", "import"]);
const MOST_BAD_REFERENCES = 50;
const KINDS = new Map(
  Object.entries({
    var: "input variable",
    local: "local value",
    module: "module",
    data: "resource",
    ephemeral: "resource",
  }),
);

function* expressionsIn(node: unknown): Generator<Expression> {
  if (!node || typeof node !== "object") return;
  if ("kind" in node) yield node as Expression;
  for (const [key, part] of Object.entries(node)) if (key !== "span" && key !== "nameSpan") yield* expressionsIn(part);
}

/** `a.b.c` as its names. Anything else has none. */
function stepsOf(expression: Expression): string[] {
  if (expression.kind === "variable") return [expression.name];
  const before = expression.kind === "attribute" ? stepsOf(expression.object) : [];
  return before.length > 0 && expression.kind === "attribute" ? [...before, expression.name] : [];
}

function checkExpression(expression: Expression, scope: Scope): Diagnostic[] {
  if (expression.kind === "call") {
    const { name, nameSpan } = expression;
    const { functions } = scope.schemas;
    if (functions.length === 0 || name.includes("::") || functions.includes(name)) return [];
    return [
      error(nameSpan, "Call to unknown function", `There is no function "${name}".${didYouMean(name, functions)}`),
    ];
  }
  const steps = stepsOf(expression);
  const [block, type, length] = ["data", "ephemeral"].includes(steps[0])
    ? [steps[0], steps[1], 3]
    : ["resource", steps[0], 2];
  const kind = KINDS.get(steps[0]) ?? (scope.types.has(`${block}.${type}`) ? "resource" : undefined);
  const name = steps.slice(0, length).join(".");
  if (kind && steps.length === length && !scope.names.has(name)) {
    const detail = `No file of this folder declares ${name}.${didYouMean(name, scope.names)}`;
    return [error(expression.span, `Reference to undeclared ${kind}`, detail)];
  }
  const schema = steps.length === length + 1 ? scope.schemaOf(block, type) : undefined;
  const members = Object.keys({ ...schema?.attributes, ...schema?.blocks });
  if (!schema || members.includes(steps[length])) return [];
  const successor = named(schema.legacy, steps[length]);
  if (successor) return [warning(expression.span, "Deprecated attribute", `Write ${successor} instead.`)];
  const detail = `${type} has no attribute "${steps[length]}".${didYouMean(steps[length], members)}`;
  return [error(expression.span, "Unsupported attribute", detail)];
}

function* allExpressions({ attributes, blocks }: Body): Generator<Expression> {
  for (const { name, value } of attributes.values()) if (name !== "ignore_changes") yield* expressionsIn(value);
  for (const { type, body } of blocks) if (!WITHOUT_REFERENCES.has(type)) yield* allExpressions(body);
}

/** Each problem searches all names for a suggestion, so their number is bounded. */
function checkReferences(body: Body, scope: Scope): Diagnostic[] {
  const found: Diagnostic[] = [];
  for (const expression of allExpressions(body))
    if (found.push(...checkExpression(expression, scope)) >= MOST_BAD_REFERENCES) break;
  return found;
}

/** `language` is the part of the block that is Terraform's own, and that only the plan checks. */
function checkBlock({ body, header }: Block, schema: Shape, scope: Scope, language?: Shape): Diagnostic[] {
  const found: Diagnostic[] = [];
  // A plugin may take a list of objects as an argument or as blocks, so either name does for both.
  const known = Object.keys({ ...schema.attributes, ...schema.blocks, ...language?.attributes, ...language?.blocks });
  const written = new Set(body.attributes.keys());
  for (const { name, nameSpan } of body.attributes.values()) {
    const { readOnly, deprecated } = named(schema.attributes, name) ?? {};
    if (!known.includes(name))
      found.push(error(nameSpan, "Unsupported argument", `"${name}" is not expected here.${didYouMean(name, known)}`));
    else if (readOnly)
      found.push(error(nameSpan, "Value for unconfigurable attribute", `The provider sets "${name}".`));
    else if (deprecated) found.push(warning(nameSpan, "Argument is deprecated", deprecated));
  }
  for (const block of body.blocks) {
    const isDynamic = block.type === "dynamic";
    const name = isDynamic ? (block.labels[0]?.text ?? "") : block.type;
    const inner = named(schema.blocks, name);
    const content = isDynamic ? block.body.blocks.find(({ type }) => type === "content") : block;
    written.add(name);
    if (!known.includes(name))
      found.push(
        error(block.header, "Unsupported block type", `"${name}" is not expected here.${didYouMean(name, known)}`),
      );
    else if (inner && content) found.push(...checkBlock(content, inner, scope));
  }
  if (!isOverridePath(scope.path))
    for (const [name, { required }] of Object.entries(schema.attributes))
      if (required && !written.has(name)) found.push(error(header, "Missing required argument", `Set "${name}".`));
  return found;
}

function checkTopBlock(block: Block, scope: Scope): Diagnostic[] {
  const [label] = block.labels;
  if (!label) return [];
  const schema = scope.schemaOf(block.type, label.text);
  if (schema) return checkBlock(block, schema, scope, named(LANGUAGE, block.type));
  // Only a provider whose types are all known can be said to lack one.
  const prefix = `${block.type}.${label.text.split("_")[0]}_`;
  const siblings = scope.schemas.types.flatMap((type) => (type.startsWith(prefix) ? type.split(".")[1] : []));
  if (siblings.length === 0 || siblings.includes(label.text)) return [];
  const detail = `The provider has no "${label.text}".${didYouMean(label.text, siblings)}`;
  const noun = { data: "data source", ephemeral: "ephemeral resource" }[block.type] ?? "resource type";
  return [error(label.span, `Invalid ${noun}`, detail)];
}

/** What can be found wrong with a file without evaluating it. A plan finds the rest. */
export function findProblems(text: string, scope: Scope): readonly Diagnostic[] {
  const file = { name: scope.path, text };
  try {
    if (file.name.endsWith(".json")) {
      parseJsonFile(file, { templates: false });
      return [];
    }
    const body = parseFile(file);
    if (isVariableFile(file.name)) return valueProblems(body);
    if (!scope.isKnown) return [];
    return [...body.blocks.flatMap((block) => checkTopBlock(block, scope)), ...checkReferences(body, scope)];
  } catch (thrown) {
    if (thrown instanceof DiagnosticError) return thrown.diagnostics;
    throw thrown;
  }
}

/** What a variable file may not hold, though it is good syntax. */
export const valueProblems = ({ attributes, blocks }: Body): Diagnostic[] => [
  ...blocks.map(({ header }) => error(header, "Unexpected block", "This file only gives values, as NAME = VALUE.")),
  ...[...attributes.values()].flatMap(({ value }) => {
    const parts = [...expressionsIn(value)];
    const isLoop = parts.some(({ kind }) => kind === "for");
    const wrong = parts.find(({ kind }) => kind === "call" || (kind === "variable" && !isLoop));
    return wrong
      ? error(
          wrong.span,
          "Not a plain value",
          "Put text in double quotes. A value here cannot refer to anything or call a function.",
        )
      : [];
  }),
];
