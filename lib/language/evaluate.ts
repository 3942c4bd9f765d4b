import { groupBy, remember } from "@/lib/collections/maps";
import type { Expression, Node } from "@/lib/hcl/ast";
import { type Diagnostic, DiagnosticError, fail } from "@/lib/hcl/diagnostic";
import { checkLimit, LimitError, limitOf } from "@/lib/hcl/limits";
import { didYouMean } from "@/lib/hcl/suggest";
import { tryConvert } from "@/lib/values/convert";
import { typeName } from "@/lib/values/describe";
import { joinFlags, NO_FLAGS, withFlags } from "@/lib/values/flags";
import { parseNumber } from "@/lib/values/number";
import { compareStrings, normalize } from "@/lib/values/text";
import { t } from "@/lib/values/type";
import { bool, nullOf, number, object, sortedObject, string, tuple, unknown, type Value } from "@/lib/values/value";
import { attribute, index, splat, SPLAT_ITEM } from "./access";
import { call } from "./call";
import { type Context, report } from "./context";
import { memoryFiles } from "./files";
import { loop } from "./loops";
import { binary, conditional, unary } from "./operators";
import type { Scope } from "./scope";
import { checkSize } from "./size";
import { asTraversal } from "./traversals";
import { startingWith } from "./unknowns";

/** Throws a DiagnosticError. */
export function evaluate(expression: Expression, scope: Scope): Value {
  const context: Context = {
    scope,
    problems: [],
    work: { steps: 0, secretsRead: 0 },
    binding: undefined,
    template: undefined,
    concealed: false,
  };
  try {
    const value = compute(expression, context);
    if (context.problems.length > 0) throw new DiagnosticError(firstAtEachPlace(context.problems));
    checkSize(value);
    return value;
  } catch (problem) {
    // The engine's own limits on a stack or a string, for whatever ours do not foresee.
    if (problem instanceof RangeError)
      fail(expression.span, "Limit exceeded", "This is too large or too deep to evaluate.");
    if (!(problem instanceof LimitError)) throw problem;
    throw new DiagnosticError(problem.diagnostics.map((found) => ({ ...found, span: found.span ?? expression.span })));
  }
}

const constantScope: Scope = {
  variables: new Map(),
  files: memoryFiles(new Map(), { root: "", cwd: "/" }),
  phase: "validate",
  planTime: "",
  constant: true,
};

/** For a variable's default or a `.tfvars` file, where neither references nor calls are allowed. */
export const evaluateConstant = (expression: Expression): Value => evaluate(expression, constantScope);

/** A loop would repeat its error for every element. */
function firstAtEachPlace(problems: readonly Diagnostic[]): Diagnostic[] {
  const places = groupBy(problems, ({ summary, span }) => `${span?.start} ${summary}`);
  return Array.from(places.values(), ([first]) => first);
}

/** Reports problems to the context; only a limit throws. */
export function compute(node: Expression, context: Context): Value {
  switch (node.kind) {
    case "attribute":
      return read(attribute(node, context), context);
    case "variable":
      return read(variable(node.name, node, context), context);
    case "literal":
      return literal(node);
    case "number":
      return number(parseNumber(node.text)!);
    case "splat-item":
      return variable(SPLAT_ITEM, node, context);
    case "parentheses":
      return compute(node.inner, context);
    case "tuple":
      return tuple(computeAll(node.items, context));
    case "object":
      return objectOf(node, context);
    case "template":
      return template(node, context);
    case "join":
      return joined(compute(node.items, context));
    case "index":
      return read(index(node, context), context);
    case "splat":
      return splat(node, context);
    case "call":
      return read(call(node, context), context);
    case "unary":
      return unary(node, context);
    case "binary":
      return binary(node, context);
    case "conditional":
      return conditional(node, context);
    case "for":
      return loop(node, context);
  }
}

export const computeAll = (nodes: readonly Expression[], context: Context): Value[] =>
  nodes.map((node) => compute(node, context));

const literal = ({ value }: Node<"literal">): Value =>
  value === null ? nullOf() : typeof value === "string" ? string(value) : bool(value);

function read(value: Value, { work }: Context): Value {
  if (value.concealed) work.secretsRead++;
  return value;
}

function variable(name: string, node: Expression, context: Context): Value {
  for (let binding = context.binding; binding; binding = binding.outer) if (binding.name === name) return binding.value;
  const { variables, constant } = context.scope;
  return (constant ? undefined : variables.get(name)) ?? missingVariable(name, node, context);
}

function missingVariable(name: string, { span }: Expression, context: Context): Value {
  const { variables, constant } = context.scope;
  return constant
    ? report(
        context,
        span,
        "Variables not allowed",
        "Only a fixed value can go here. If this is text, put it in quotes.",
      )
    : report(
        context,
        span,
        "Unknown variable",
        `Nothing here is named "${name}".${didYouMean(name, variables.keys())}`,
      );
}

/** Most keys and most parts of a template are fixed text, which needs no value of its own. */
const fixedText = (node: Expression): string | undefined =>
  node.kind === "literal" && typeof node.value === "string" ? node.value : undefined;

/** Each key of an object, in key order, with the entry that gives its value. Undefined if a key must be worked out. */
const keyOrders = new WeakMap<Node<"object">, ReadonlyMap<string, number> | undefined>();

function keyOrderOf({ entries }: Node<"object">): ReadonlyMap<string, number> | undefined {
  const keys = entries.map(({ key }) => fixedText(key));
  if (!keys.every((key) => key !== undefined)) return undefined;
  return new Map(keys.map((key, at) => [normalize(key), at] as const).sort(([a], [b]) => compareStrings(a, b)));
}

function objectOf(node: Node<"object">, context: Context): Value {
  const order = remember(keyOrders, node, () => keyOrderOf(node));
  if (!order) return withComputedKeys(node, context);
  const values = node.entries.map(({ value }) => compute(value, context));
  const entries = new Map<string, Value>();
  order.forEach((at, key) => entries.set(key, values[at]));
  return sortedObject(entries);
}

function withComputedKeys(node: Node<"object">, context: Context): Value {
  const entries: [string, Value][] = [];
  let flags = NO_FLAGS;
  for (const entry of node.entries) {
    const key = objectKey(entry.key, context);
    const value = compute(entry.value, context);
    flags = joinFlags(flags, key);
    if (key.kind === "string") entries.push([key.value, value]);
  }
  return withFlags(entries.length === node.entries.length ? object(entries) : unknown(), flags);
}

function objectKey(node: Expression, context: Context): Value {
  if (node.kind !== "literal" && asTraversal(node)) {
    const detail = "Put parentheses around this key if it is a reference, or quotes if it is text.";
    return report(context, node.span, "Ambiguous attribute key", detail);
  }
  const key = compute(node, context);
  if (key.kind === "string") return key;
  if (key.kind === "null")
    return report(context, node.span, "Null value as key", "A key must be a string, but this is null.");
  return (
    tryConvert(key, t.string) ??
    report(context, node.span, "Incorrect key type", `A key must be a string, but this is ${typeName(key.type)}.`)
  );
}

const template = ({ parts }: Node<"template">, context: Context): Value =>
  concatenate(parts.map((part) => fixedText(part) ?? templatePart(part, context)));

const joined = (items: Value): Value =>
  withFlags("items" in items ? concatenate(items.items) : unknown(t.string), items);

function templatePart(node: Expression, context: Context): Value {
  const value = compute(node, context);
  if (value.kind === "string" || value.kind === "unknown") return value;
  return (value.kind === "null" ? undefined : tryConvert(value, t.string)) ?? invalidPart(value, node, context);
}

function invalidPart(value: Value, { span }: Expression, context: Context): Value {
  const detail =
    value.kind === "null"
      ? "This is null, which cannot be part of a string. Give it a default, as with coalesce()."
      : `This is ${typeName(value.type)}, which cannot be part of a string. Use join() or jsonencode().`;
  return report(context, span, "Invalid template interpolation value", detail);
}

function concatenate(parts: readonly (Value | string)[]): Value {
  const most = limitOf("characters");
  let text = "";
  let known = true;
  let flags = NO_FLAGS;
  for (let at = 0; at < parts.length && text.length <= most; at++) {
    const part = parts[at];
    if (typeof part !== "string") flags = joinFlags(flags, part);
    const more = typeof part === "string" ? part : part.kind === "string" ? part.value : undefined;
    if (more === undefined) known = false;
    else if (known) text += more;
  }
  checkLimit("characters", text.length);
  return withFlags(known ? string(text) : startingWith(normalize(text)), flags);
}
