import { append } from "@/lib/collections/maps";
import type { Expression, Node } from "@/lib/hcl/ast";
import { checkLimit } from "@/lib/hcl/limits";
import { tryConvert } from "@/lib/values/convert";
import { typeName } from "@/lib/values/describe";
import { conceal, joinFlags, ownFlags, quoteUnlessConcealed, withFlags, withoutOwnFlags } from "@/lib/values/flags";
import { quote } from "@/lib/values/text";
import { isPrimitive, t } from "@/lib/values/type";
import {
  type Entry,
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

function eachTurn(collection: Sequence | Mapping, turn: (position: Value, item: Value) => void): void {
  if ("entries" in collection) collection.entries.forEach((item, key) => turn(string(key), item));
  else collection.items.forEach((item, index) => turn(collection.kind === "set" ? item : number(index), item));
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

function notIterable({ kind, type }: Value, { span }: Expression, context: Context): Value {
  if (kind === "null")
    return report(context, span, "Iteration over null value", "This is null. Default it to [] or {} first.");
  return report(
    context,
    span,
    "Iteration over non-iterable value",
    `A loop needs a collection, but this is a ${type.kind}.`,
  );
}

/** What a loop has made so far. */
type Gathered = {
  items: Value[];
  groups?: Map<string, Value[]>;
  flags: Flags;
  isKnown: boolean;
  isFilteredBySecret: boolean;
};

function passes(node: Expression, context: Context, gathered: Gathered): boolean {
  const condition = test(node, context, "Invalid 'for' condition");
  gathered.flags = joinFlags(gathered.flags, { sensitive: condition.sensitive, ephemeral: condition.ephemeral });
  if (condition.concealed) gathered.isFilteredBySecret = true;
  if (condition.kind === "unknown") gathered.isKnown = false;
  return condition.kind === "bool" && condition.value;
}

function addEntry(node: Node<"for">, written: Expression, context: Context, gathered: Gathered): void {
  const key = keyOf(written, context);
  gathered.flags = joinFlags(gathered.flags, key);
  if (key.kind !== "string") return void (gathered.isKnown = false);
  const value = compute(node.value, context);
  const groups = (gathered.groups ??= new Map<string, Value[]>());
  if (node.grouped || !groups.has(key.value)) return append(groups, key.value, value);
  const shown = quoteUnlessConcealed(quote(key.value), [context, gathered.flags]);
  report(
    context,
    written.span,
    "Duplicate object key",
    `Two elements give the key ${shown}. To group their values, put "..." after the value.`,
  );
}

function resultOf(node: Node<"for">, { items, groups, flags, isKnown, isFilteredBySecret }: Gathered): Value {
  if (!isKnown) return withFlags(unknown(), flags);
  const members: Entry[] = [];
  groups?.forEach((group, key) => members.push([key, node.grouped ? tuple(group) : group[0]]));
  const result = node.key ? object(members) : tuple(items);
  checkSize(result);
  return withFlags(isFilteredBySecret ? conceal(result) : result, flags);
}

export function loop(node: Node<"for">, outer: Context): Value {
  const given = compute(node.collection, outer);
  if (given.kind === "null" || isPrimitive(given.type)) return notIterable(given, node.collection, outer);
  const flags: Flags = ownFlags(given);
  const collection = withoutOwnFlags(given);
  if (!("items" in collection || "entries" in collection)) return withFlags(unknown(), flags);
  const context = within(outer, flags);
  const before = context.problems.length;
  // A condition that can never work is an error even if there are no elements.
  if (node.condition) test(node.condition, enter(node, context, unknown(), unknown()), "Condition is null");
  if (context.problems.length > before) return withFlags(unknown(), flags);

  const gathered: Gathered = { items: [], groups: undefined, flags, isKnown: true, isFilteredBySecret: false };
  const size = "items" in collection ? collection.items.length : collection.entries.size;
  checkLimit("steps", (context.work.steps += size), node.span);
  eachTurn(collection, (position, item) => {
    const inner = enter(node, context, position, item);
    if (node.condition && !passes(node.condition, inner, gathered)) return;
    if (node.key) addEntry(node, node.key, inner, gathered);
    else gathered.items.push(compute(node.value, inner));
  });
  return resultOf(node, gathered);
}
