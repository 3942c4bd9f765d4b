import type { Expression, Node } from "@/lib/hcl/ast";
import { checkLimit } from "@/lib/hcl/limits";
import { tryConvert } from "@/lib/values/convert";
import { typeName } from "@/lib/values/describe";
import { conceal, joinFlags, ownFlags, quoteUnlessConcealed, withFlags, withoutOwnFlags } from "@/lib/values/flags";
import { quote } from "@/lib/values/text";
import { isPrimitive, t } from "@/lib/values/type";
import {
  type Flags,
  type Mapping,
  type Sequence,
  type Value,
  number,
  object,
  string,
  tuple,
  unknown,
} from "@/lib/values/value";
import { type Context, bind, report, within } from "./context";
import { compute } from "./evaluate";
import { checkSize } from "./size";

type Turn = Readonly<{ position: Value; item: Value }>;

function turnsOf(collection: Sequence | Mapping): Turn[] {
  if ("items" in collection)
    return collection.items.map((item, index) => ({
      position: collection.kind === "set" ? item : number(index),
      item,
    }));
  const turns: Turn[] = [];
  collection.entries.forEach((item, key) => turns.push({ position: string(key), item }));
  return turns;
}

function enter({ keyName, valueName }: Node<"for">, context: Context, key: Value, item: Value): Context {
  return bind(keyName === undefined ? context : bind(context, keyName, key), valueName, item);
}

function test(condition: Expression, context: Context, summaryIfNull: string): Value {
  const value = compute(condition, context);
  const detail = "What follows `if` must be true or false.";
  if (value.kind === "null") return report(context, condition.span, summaryIfNull, detail);
  return tryConvert(value, t.bool) ?? report(context, condition.span, "Invalid 'for' condition", detail);
}

function keyOf(node: Expression, context: Context): Value {
  const value = compute(node, context);
  if (value.kind === "string") return value;
  const key = value.kind === "null" ? undefined : tryConvert(value, t.string);
  const found = value.kind === "null" ? "null" : typeName(value.type);
  return key ?? report(context, node.span, "Invalid object key", `A key must be a string, but this is ${found}.`);
}

export function loop(node: Node<"for">, outer: Context): Value {
  const given = compute(node.collection, outer);
  const { span } = node.collection;
  if (given.kind === "null")
    return report(outer, span, "Iteration over null value", "This is null. Default it to [] or {} first.");
  if (isPrimitive(given.type)) {
    return report(
      outer,
      span,
      "Iteration over non-iterable value",
      `A loop needs a collection, but this is a ${given.type.kind}.`,
    );
  }
  let flags: Flags = ownFlags(given);
  const collection = withoutOwnFlags(given);
  if (!("items" in collection || "entries" in collection)) return withFlags(unknown(), flags);
  const context = within(outer, flags);
  const before = context.problems.length;
  // A condition that can never work is an error even if there are no elements.
  if (node.condition) test(node.condition, enter(node, context, unknown(), unknown()), "Condition is null");

  const items: Value[] = [];
  const groups = new Map<string, Value[]>();
  let known = context.problems.length === before;
  let isFilteredBySecret = false;
  const elements = known ? turnsOf(collection) : [];
  checkLimit("steps", (context.work.steps += elements.length), node.span);
  for (const { position, item } of elements) {
    const inner = enter(node, context, position, item);
    const condition = node.condition && test(node.condition, inner, "Invalid 'for' condition");
    if (condition) flags = joinFlags(flags, { sensitive: condition.sensitive, ephemeral: condition.ephemeral });
    if (condition?.concealed) isFilteredBySecret = true;
    if (condition?.kind === "unknown") known = false;
    if (condition && (condition.kind !== "bool" || !condition.value)) continue;
    if (!node.key) {
      items.push(compute(node.value, inner));
      continue;
    }
    const key = keyOf(node.key, inner);
    flags = joinFlags(flags, key);
    if (key.kind !== "string") {
      known = false;
      continue;
    }
    const value = compute(node.value, inner);
    const group = groups.get(key.value);
    if (!group) groups.set(key.value, [value]);
    else if (node.grouped) group.push(value);
    else {
      const detail = `Two elements give the key ${quoteUnlessConcealed(quote(key.value), [context, flags])}. To group their values, put "..." after the value.`;
      report(context, node.key.span, "Duplicate object key", detail);
    }
  }
  if (!known) return withFlags(unknown(), flags);
  const members = Array.from(groups, ([key, group]) => [key, node.grouped ? tuple(group) : group[0]] as const);
  const result = node.key ? object(members) : tuple(items);
  checkSize(result);
  return withFlags(isFilteredBySecret ? conceal(result) : result, flags);
}
