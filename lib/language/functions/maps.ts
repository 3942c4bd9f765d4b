import { append } from "@/lib/collections/maps";
import { notNull, withUnknownParts } from "@/lib/language/unknowns";
import { isKnown } from "@/lib/values/compare";
import { deepFlags, withFlags } from "@/lib/values/flags";
import { children } from "@/lib/values/parts";
import { quote } from "@/lib/values/text";
import { sameType, t, type Type } from "@/lib/values/type";
import { list, map, object, string, tuple, unknown, type Value } from "@/lib/values/value";
import { convertArgument, failFunction, failQuoting, fn, rest } from "./define";
import { elementType, rearranges, removedFor } from "./lists";
import { anything, mapping, oneOf, ordered, strings, valueOf } from "./parameters";

function keys(value: Value): Value {
  const { type } = value;
  const content = withUnknownParts(value);
  if (content.kind === "object") return tuple(Array.from(content.entries.keys(), string));
  if ("entries" in value) return list(t.string, Array.from(value.entries.keys(), string));
  return type.kind === "map" ? notNull(t.list(t.string)) : unknown();
}

/** Maps of one type merge into that type, and anything else into an object. */
const mergedType = (maps: readonly Value[]): Type =>
  maps.length > 0 && maps.every(({ type }) => sameType(type, maps[0].type)) ? maps[0].type : t.dynamic;

function merge(maps: readonly Value[]): Value {
  const entries = new Map<string, Value>();
  for (const given of maps) if ("entries" in given) given.entries.forEach((value, key) => entries.set(key, value));
  const type = mergedType(maps);
  return type.kind === "map" ? map(type.element, entries) : object(entries);
}

function lookup(container: Value, key: Value, fallbacks: readonly Value[]): Value {
  if (fallbacks.length > 1) failFunction("it takes at most three arguments");
  const { type } = container;
  const fallback = fallbacks[0] && convertArgument(fallbacks[0], elementType(container), 2);
  if (key.kind !== "string") return unknown(elementType(container));
  const content = withUnknownParts(container);
  if (!("entries" in content)) return unknown(elementType(container));
  const found = content.entries.get(key.value) ?? fallback;
  return (
    (found && (container.kind === "unknown" ? unknown(found.type) : found)) ??
    failQuoting(`there is no key ${quote(key.value)}, and no default`, type.kind === "object" ? 0 : undefined)
  );
}

export const mapFunctions = {
  keys: fn({ inputMap: oneOf(["map", "object"], "argument") }, t.dynamic, ({ inputMap }) => keys(inputMap), {
    unknowns: "any",
    flags: "outer",
  }),
  values: fn(
    { mapping: mapping("call") },
    ([given]) => (given.type.kind === "map" ? t.list(given.type.element) : t.dynamic),
    ({ mapping: given }) => (given.kind === "map" ? list(elementType(given), children(given)) : tuple(children(given))),
    rearranges,
  ),
  merge: fn(
    { maps: rest({ ...oneOf(["map", "object"], "call"), nullable: true }) },
    mergedType,
    ({ maps }) => merge(maps),
    rearranges,
  ),
  lookup: fn(
    { inputMap: oneOf(["map", "object"], "argument"), key: valueOf(t.string), default: rest(anything) },
    t.dynamic,
    ({ inputMap, key, default: fallbacks }) => withFlags(withFlags(lookup(inputMap, key, fallbacks), inputMap), key),
    { unknowns: "any", flags: "manual" },
  ),
  transpose: fn({ values: t.map(t.list(t.string)) }, t.map(t.list(t.string)), ({ values }) => {
    const groups = new Map<string, Value[]>();
    for (const [key, members] of values.entries) {
      if (members.kind === "null") failFunction("one of its lists is null");
      for (const member of strings("call").read(members, 0)) append(groups, member, string(key));
    }
    return map(
      t.list(t.string),
      Array.from(groups, ([key, items]) => [key, list(t.string, items)] as const),
    );
  }),
  zipmap: fn(
    { keys: t.list(t.string), values: ordered("call") },
    ([, values]) => (values.type.kind === "list" ? t.map(values.type.element) : t.dynamic),
    ({ keys: names, values }) => {
      if (!isKnown(names))
        return withFlags(values.kind === "list" ? notNull(t.map(elementType(values))) : unknown(), deepFlags(names));
      if (names.items.length !== values.items.length) failFunction("there must be as many keys as values");
      const entries = strings("call")
        .read(names, 0)
        .map((name, position) => [name, values.items[position]] as const);
      return withFlags(values.kind === "list" ? map(elementType(values), entries) : object(entries), deepFlags(names));
    },
    rearranges,
  ),
  map: removedFor("tomap({…})"),
};
