import type { Expression, Node } from "@/lib/hcl/ast";
import { fail } from "@/lib/hcl/diagnostic";
import { didYouMean } from "@/lib/hcl/suggest";
import { ConversionError, convert } from "@/lib/values/convert";
import { withFlags } from "@/lib/values/flags";
import { type Type, t } from "@/lib/values/type";
import { type Value, object, tuple } from "@/lib/values/value";
import { evaluateConstant } from "./evaluate";

/** `applyDefaults` fills in `optional(type, default)`; `convert` its result to `type` afterwards. */
export type TypeConstraint = Readonly<{ type: Type; applyDefaults(value: Value): Value }>;

const keywords = new Map<string, Type>([
  ["string", t.string],
  ["number", t.number],
  ["bool", t.bool],
  ["any", t.dynamic],
]);
const examples = new Map([
  ["list", "list(string)"],
  ["set", "set(string)"],
  ["map", "map(string)"],
  ["tuple", "tuple([string, number])"],
  ["object", "object({ name = string })"],
]);

const unchanged = (value: Value): Value => value;

function invalid({ span }: Expression, detail: string): never {
  fail(span, "Invalid type specification", detail);
}

export function parseTypeConstraint(node: Expression): TypeConstraint {
  if (node.kind !== "variable" && node.kind !== "call")
    invalid(node, "Write a type without quotes, such as string or list(string).");
  const { name } = node;
  const [keyword, example] = [keywords.get(name), examples.get(name)];
  if (keyword)
    return node.kind === "variable"
      ? { type: keyword, applyDefaults: unchanged }
      : invalid(node, `${name} takes no arguments.`);
  if (name === "optional") invalid(node, "optional() is only for the attributes of an object type.");
  if (!example) invalid(node, `"${name}" is not a type.${didYouMean(name, [...keywords.keys(), ...examples.keys()])}`);
  const argument = node.kind === "call" && node.args.length === 1 ? node.args[0] : undefined;
  if (argument && (name === "list" || name === "set" || name === "map")) {
    const element = parseTypeConstraint(argument);
    return { type: { kind: name, element: element.type }, applyDefaults: throughParts([element], () => element) };
  }
  if (name === "tuple" && argument?.kind === "tuple") {
    const parts = argument.items.map(parseTypeConstraint);
    return {
      type: t.tuple(parts.map(({ type }) => type)),
      applyDefaults: throughParts(parts, (step) => parts[Number(step)]),
    };
  }
  if (name === "object" && argument?.kind === "object") return objectConstraint(argument);
  return invalid(argument ?? node, `${name} takes one argument, as in ${example}.`);
}

/** Gives tuples and objects, as defaults can leave the elements of a collection with different types for now. */
function throughParts(
  parts: readonly TypeConstraint[],
  partAt: (step: string | number) => TypeConstraint | undefined,
  defaults: ReadonlyMap<string, Value> = new Map(),
): (value: Value) => Value {
  if (defaults.size === 0 && parts.every(({ applyDefaults }) => applyDefaults === unchanged)) return unchanged;
  const apply = (item: Value, step: string | number): Value => partAt(step)?.applyDefaults(item) ?? item;
  return (value) => {
    if ("items" in value) return withFlags(tuple(value.items.map(apply)), value);
    if (!("entries" in value)) return value;
    const entries = new Map(value.entries);
    for (const [name, fallback] of defaults)
      if ((entries.get(name)?.kind ?? "null") === "null") entries.set(name, fallback);
    return withFlags(object(Array.from(entries, ([name, item]) => [name, apply(item, name)] as const)), value);
  };
}

function objectConstraint(node: Node<"object">): TypeConstraint {
  const parts = new Map<string, TypeConstraint>();
  const optional = new Set<string>();
  const defaults = new Map<string, Value>();
  for (const { key, value } of node.entries) {
    // In a JSON file the span is that of the whole type's string, and so longer than a quoted name.
    const isQuoted = key.kind === "literal" && key.span.end - key.span.start === `"${key.value}"`.length;
    if (key.kind !== "literal" || isQuoted) invalid(key, "Write each attribute's name bare, without quotes.");
    const name = String(key.value);
    if (parts.has(name)) invalid(key, `The attribute "${name}" is declared twice.`);
    const isOptional = value.kind === "call" && value.name === "optional";
    const [type, fallback, extra] = isOptional ? value.args : [value];
    if (!type || extra) invalid(value, "Write optional(type) or optional(type, default).");
    const part = parseTypeConstraint(type);
    parts.set(name, part);
    if (isOptional) optional.add(name);
    if (fallback) defaults.set(name, defaultValue(fallback, part.type));
  }
  const attributes = new Map(Array.from(parts, ([name, { type }]) => [name, type]));
  return {
    type: { kind: "object", attributes, ...(optional.size > 0 && { optional }) },
    applyDefaults: throughParts([...parts.values()], (step) => parts.get(String(step)), defaults),
  };
}

function defaultValue(node: Expression, type: Type): Value {
  try {
    return convert(evaluateConstant(node), type);
  } catch (problem) {
    if (!(problem instanceof ConversionError)) throw problem;
    fail(
      node.span,
      "Invalid default value for optional attribute",
      `This does not fit the attribute's type: ${problem.message}.`,
    );
  }
}
