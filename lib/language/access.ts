import type { Node } from "@/lib/hcl/ast";
import type { Span } from "@/lib/hcl/source";
import { didYouMean } from "@/lib/hcl/suggest";
import { tryConvert } from "@/lib/values/convert";
import { typeName } from "@/lib/values/describe";
import { joinFlags, ownFlags, quoteUnlessConcealed, withFlags, withoutOwnFlags } from "@/lib/values/flags";
import { children } from "@/lib/values/parts";
import { normalize, quote } from "@/lib/values/text";
import { t, type Type } from "@/lib/values/type";
import { list, tuple, unknown, type Value } from "@/lib/values/value";
import { bind, type Context, report, within } from "./context";
import { compute } from "./evaluate";
import { bounds, isNotNull, refined, withUnknownParts } from "./unknowns";

/** No name can clash with this one. */
export const SPLAT_ITEM = "*";
const MOST_TO_COMPARE = 200;

/** From the end of what is stepped into, to the end of the step. */
const stepSpan = (whole: Span, from: Span): Span => (from.end < whole.end ? { ...whole, start: from.end } : whole);

/** Of a map or an object. */
function member(container: Value, key: string): Value | undefined {
  if ("entries" in container) return container.entries.get(key);
  const { type } = container;
  const inner = type.kind === "map" ? type.element : type.kind === "object" ? type.attributes.get(key) : undefined;
  return inner && unknown(inner);
}

function suggestion(context: Context, container: Value, key: string): string {
  const names =
    container.type.kind === "object" ? container.type.attributes : "entries" in container && container.entries;
  // Inside `try`, a miss is routine and must stay cheap.
  if (!names || names.size > MOST_TO_COMPARE) return "";
  return quoteUnlessConcealed(didYouMean(key, names.keys()), [context, container], "");
}

export function attribute(node: Node<"attribute">, context: Context): Value {
  const container = compute(node.object, context);
  const name = normalize(node.name);
  const found =
    container.kind === "null" ? undefined : container.type.kind === "dynamic" ? unknown() : member(container, name);
  return found ? withFlags(found, container) : missingAttribute(node, container, name, context);
}

function missingAttribute(node: Node<"attribute">, container: Value, name: string, context: Context): Value {
  const fail = (summary: string, detail: string): Value =>
    report(context, stepSpan(node.span, node.object.span), summary, detail);
  const { kind } = container.type;
  if (container.kind === "null")
    return fail("Attempt to get attribute from null value", `This is null, so it has no "${name}".`);
  if (kind === "map")
    return fail("Missing map element", `This map has no key "${name}".${suggestion(context, container, name)}`);
  const advice = isSequence(container.type)
    ? ` Pick one element first, or use [*].${name} for all.`
    : suggestion(context, container, name);
  return fail("Unsupported attribute", `This ${kind} has no attribute "${name}".${advice}`);
}

const isSequence = ({ kind }: Type): boolean => kind === "list" || kind === "set" || kind === "tuple";

export function index(node: Node<"index">, context: Context): Value {
  const container = compute(node.collection, context);
  const given = compute(node.key, context);
  const span = (): Span => stepSpan(node.span, node.collection.span);
  const fail = (detail: string): Value => report(context, span(), "Invalid index", detail);
  const { type } = container;
  if (container.kind === "null")
    return report(context, span(), "Attempt to index null value", "This is null, so it has no elements.");
  if (given.kind === "null") return fail("The index is null.");
  // In Terraform a sensitive key taints the element of a map, but not the attribute of an object.
  const flags = joinFlags(container, type.kind === "object" ? { concealed: given.concealed } : given);
  if (type.kind === "dynamic" || given.type.kind === "dynamic") return withFlags(unknown(), flags);
  if (type.kind === "set")
    return fail("The elements of a set have no index. Loop over it, or convert it with tolist().");
  if (!isSequence(type) && type.kind !== "map" && type.kind !== "object")
    return fail(`A ${type.kind} has no elements.`);

  const keyType = isSequence(type) ? t.number : t.string;
  const key = tryConvert(given, keyType);
  if (!key) return fail(`A ${type.kind} is indexed by a ${keyType.kind}, and this ${typeName(given.type)} is not one.`);
  if (key.kind === "string") {
    const found = member(container, key.value);
    if (found) return withFlags(found, flags);
    const advice = quoteUnlessConcealed(suggestion(context, container, key.value), [key], "");
    return fail(`This ${type.kind} has no key ${quoteUnlessConcealed(quote(key.value), [context, key])}.${advice}`);
  }
  if (key.kind !== "number" || (container.kind === "unknown" && type.kind === "list")) {
    return withFlags(unknown("element" in type ? type.element : t.dynamic), flags);
  }
  const items = children(withUnknownParts(container));
  const found = typeof key.value === "number" ? items[key.value + 0] : undefined;
  if (found) return withFlags(found, flags);
  const range =
    items.length === 0
      ? `This ${type.kind} is empty.`
      : `The index must be a whole number from 0 to ${items.length - 1}.`;
  return fail(quoteUnlessConcealed(range, [context, container], `This ${type.kind} has no element at that index.`));
}

export function splat(node: Node<"splat">, context: Context): Value {
  const source = compute(node.source, context);
  const flags = ownFlags(source);
  const inner = within(context, flags);
  const each = (item: Value): Value => compute(node.each, bind(inner, SPLAT_ITEM, item));
  const { type } = source;
  if (source.kind === "null" && isSequence(type)) {
    return report(
      context,
      node.source.span,
      "Splat of null value",
      `This ${type.kind} is null, so [*] has nothing to go over.`,
    );
  }
  return withFlags(spread(withoutOwnFlags(source), each), flags);
}

function spread(source: Value, each: (item: Value) => Value): Value {
  const { type } = source;
  if (source.kind === "null") return tuple([]);
  if (type.kind === "dynamic") return unknown();
  if (type.kind === "list" || type.kind === "set") {
    const items = "items" in source ? source.items.map(each) : undefined;
    const element = (items?.[0] ?? each(unknown(type.element))).type;
    return items ? list(element, items) : refined(t.list(element), { notNull: true, ...bounds(source) });
  }
  if ("items" in source) return tuple(source.items.map(each));
  if (type.kind === "tuple")
    return refined(t.tuple(type.elements.map((inner) => each(unknown(inner)).type)), { notNull: true });
  // Anything else counts as a tuple of one, unless it turns out to be null.
  const only = each(source);
  return isNotNull(source) ? tuple([only]) : unknown();
}
