import { graphemes } from "@/lib/hcl/graphemes";
import { checkLimit } from "@/lib/hcl/limits";
import { equals } from "@/lib/language/equality";
import { bounds, notNull, refined } from "@/lib/language/unknowns";
import { isKnown, sameValue } from "@/lib/values/compare";
import { convert } from "@/lib/values/convert";
import { joinFlags, ownFlags, withFlags, withoutOwnFlags } from "@/lib/values/flags";
import { children } from "@/lib/values/parts";
import { sortText } from "@/lib/values/set";
import { t, type Type } from "@/lib/values/type";
import { unify } from "@/lib/values/unify";
import { type Flags, list, nullOf, type Sequence, tuple, unknown, type Value } from "@/lib/values/value";
import { convertArgument, failFunction, fn, rest, type TerraformFunction } from "./define";
import { anything, integer, oneOf, ordered, sequence } from "./parameters";

const anyList = t.list(t.dynamic);
/** For functions that move elements without looking at them. */
export const rearranges = { unknowns: "inside", flags: "outer" } as const;

export const elementType = ({ type }: Value): Type => ("element" in type ? type.element : t.dynamic);
const listTypeOf = ([first]: readonly Value[]): Type =>
  first.type.kind === "tuple" ? t.dynamic : t.list(elementType(first));
const like = (original: Sequence, items: readonly Value[]): Value =>
  original.kind === "tuple" ? tuple(items) : list(elementType(original), items);

function length(value: Value): Value | number {
  const { type } = value;
  if (value.kind === "string") return graphemes(value.value).length;
  if (type.kind === "tuple") return type.elements.length;
  if (type.kind === "object") return type.attributes.size;
  if (type.kind === "dynamic") return notNull(t.number);
  const prefix = value.kind === "unknown" ? value.facts?.prefix : undefined;
  return refined(t.number, { notNull: true, ...bounds(value), ...(prefix && { min: graphemes(prefix).length }) });
}

const concatType = (lists: readonly Value[]): Type | undefined =>
  lists.every(({ type }) => type.kind === "list") ? unify(lists.map(({ type }) => type)) : undefined;

function flatten(outer: Sequence): Value {
  const items: Value[] = [];
  let flags: Flags = {};
  let known = true;
  const visit = (value: Value): void => {
    const isNested = value.kind !== "null" && ["list", "set", "tuple", "dynamic"].includes(value.type.kind);
    if (!isNested) return checkLimit("elements", items.push(value));
    flags = joinFlags(flags, ownFlags(value));
    if (value.kind === "unknown" || (value.kind === "set" && value.items.length > 1 && !isKnown(value))) known = false;
    children(withoutOwnFlags(value)).forEach(visit);
  };
  visit(outer);
  return withFlags(known ? tuple(items) : unknown(), flags);
}

/** Tells whether a value was added before. */
export function valueSet(initial: readonly Value[] = []): { has(value: Value): boolean; add(value: Value): void } {
  const groups = new Map<string, Value[]>();
  const add = (value: Value): void => void groups.set(sortText(value), [...(groups.get(sortText(value)) ?? []), value]);
  initial.forEach(add);
  return { add, has: (value) => groups.get(sortText(value))?.some((other) => sameValue(value, other)) === true };
}

function coalesce(values: readonly Value[]): Value {
  const type =
    unify(values.map((value) => value.type)) ?? failFunction("it needs arguments that have a type in common");
  for (const given of values) {
    const value = convertArgument(given, type, undefined);
    if (value.kind === "unknown") return notNull(type);
    if (value.kind !== "null" && !(value.kind === "string" && value.value === "" && type.kind === "string"))
      return value;
  }
  failFunction("every argument is null or an empty string");
}

function firstNonEmpty(lists: readonly Value[]): Value {
  for (const { kind, type } of lists) {
    if (kind === "unknown") break;
    if (type.kind !== "list" && type.kind !== "tuple") failFunction("every argument must be a list or a tuple");
  }
  const found =
    lists.find((value) => value.kind === "unknown" || children(value).length > 0) ??
    failFunction("every list is empty");
  if (found.kind !== "unknown") return found;
  return unknown();
}

const quantifier = (decisive: boolean): TerraformFunction =>
  fn(
    { list: t.list(t.bool) },
    t.bool,
    ({ list: { items } }) => {
      const decides = (item: Value): boolean =>
        item.kind !== "unknown" && (item.kind === "bool" && item.value) === decisive;
      const pending = items.findIndex(({ kind }) => kind === "unknown");
      // Terraform's alltrue gives up at the first unknown, while its anytrue looks further.
      if ((decisive || pending < 0 ? items : items.slice(0, pending)).some(decides)) return decisive;
      return pending < 0 ? !decisive : notNull(t.bool);
    },
    { unknowns: "inside" },
  );

/** A function that old configurations may still call. */
export const removedFor = (successor: string): TerraformFunction =>
  fn({ vals: rest(anything) }, t.dynamic, () => failFunction(`it was removed in Terraform 0.15; write ${successor}`), {
    unknowns: "any",
  });

export const listFunctions = {
  alltrue: quantifier(false),
  anytrue: quantifier(true),
  length: fn(
    { value: oneOf(["string", "list", "set", "map", "tuple", "object"], "call") },
    t.number,
    ({ value }) => length(value),
    { unknowns: "any", flags: "outer" },
  ),
  coalesce: fn({ vals: rest(anything) }, t.dynamic, ({ vals }) => coalesce(vals), { unknowns: "any" }),
  coalescelist: fn({ vals: rest(anything) }, t.dynamic, ({ vals }) => firstNonEmpty(vals), { unknowns: "any" }),
  flatten: fn({ list: sequence("call") }, t.dynamic, ({ list: outer }) => flatten(outer), {
    unknowns: "any",
    flags: "outer",
  }),
  reverse: fn(
    { list: sequence("argument") },
    listTypeOf,
    ({ list: given }) => like(given, given.items.toReversed()),
    rearranges,
  ),
  compact: fn({ list: t.list(t.string) }, t.list(t.string), ({ list: given }) =>
    like(
      given,
      given.items.filter((item) => item.kind === "string" && item.value !== ""),
    ),
  ),
  concat: fn(
    { seqs: rest(ordered("argument")) },
    (seqs) => concatType(seqs) ?? t.dynamic,
    ({ seqs }) => {
      if (seqs.length === 0) failFunction("at least one list is required");
      checkLimit(
        "elements",
        seqs.reduce((count, { items }) => count + items.length, 0),
      );
      const type = concatType(seqs);
      if (type?.kind !== "list") return tuple(seqs.flatMap(({ items }) => items));
      return list(
        type.element,
        seqs.flatMap((seq, position) => children(convertArgument(seq, type, position))),
      );
    },
    rearranges,
  ),
  chunklist: fn(
    { list: anyList, size: integer("call") },
    ([given]) => t.list(given.type),
    ({ list: given, size }) => {
      if (size < 0) failFunction("the size is negative");
      const step = size || given.items.length || 1;
      const chunk = (_: unknown, index: number): Value =>
        like(given, given.items.slice(index * step, (index + 1) * step));
      return list(given.type, Array.from({ length: Math.ceil(given.items.length / step) }, chunk));
    },
    rearranges,
  ),
  contains: fn(
    { list: sequence("call"), value: t.dynamic },
    t.bool,
    ({ list: { items }, value }) => {
      if (items.some((item) => equals(item, value))) return true;
      return items.some((item) => equals(item, value) === undefined) && notNull(t.bool);
    },
    { unknowns: "inside" },
  ),
  distinct: fn({ list: anyList }, listTypeOf, ({ list: given }) => {
    const seen = valueSet();
    return like(
      given,
      given.items.filter((item) => !seen.has(item) && (seen.add(item), true)),
    );
  }),
  element: fn(
    { list: ordered("call"), index: integer("call") },
    ([given]) => elementType(given),
    ({ list: { items }, index }) => items.at(index % items.length) ?? failFunction("the list is empty"),
    { ...rearranges, nullable: true },
  ),
  index: fn(
    { list: ordered("call"), value: t.dynamic },
    t.number,
    ({ list: { items }, value }) => {
      const position = items.findIndex((item) => equals(item, value) !== false);
      if (position < 0) failFunction("the value is not in the list");
      return equals(items[position], value) ? position : notNull(t.number);
    },
    { unknowns: "inside" },
  ),
  matchkeys: fn({ values: anyList, keys: anyList, searchset: anyList }, listTypeOf, ({ values, keys, searchset }) => {
    const type =
      unify([keys.type, searchset.type]) ?? failFunction("the keys and the search set have no type in common");
    if (values.items.length !== keys.items.length) failFunction("there must be as many keys as values");
    const wanted = valueSet(children(convert(searchset, type)));
    const converted = children(convert(keys, type));
    return like(
      values,
      values.items.filter((_, position) => wanted.has(converted[position])),
    );
  }),
  one: fn(
    { list: sequence("argument") },
    ([given]) => elementType(given),
    ({ list: given }) => {
      if (bounds(given).min > 1) failFunction("it has more than one element", 0);
      return given.items.length > 1 ? unknown(elementType(given)) : (given.items[0] ?? nullOf(elementType(given)));
    },
    { unknowns: "inside", nullable: true },
  ),
  slice: fn(
    { list: ordered("argument"), start_index: integer("argument"), end_index: integer("argument") },
    listTypeOf,
    ({ list: given, start_index: start, end_index: end }) => {
      if (end < 0 || end > given.items.length) failFunction("it must be from zero to the length of the list", 2);
      if (start < 0 || start > end) failFunction("it must be from zero to the end index", 1);
      return like(given, given.items.slice(start, end));
    },
    rearranges,
  ),
  list: removedFor("tolist([…])"),
};
