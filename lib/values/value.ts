import { type Num, parseNumber } from "./number";
import { compareStrings, normalize } from "./text";
import { type ObjectType, sameType, t, type Type } from "./type";

/**
 * Flags cover the value that bears them and everything inside it. `sensitive` and `ephemeral` are Terraform's, and
 * decide what a plan does. `concealed` decides only what Plandock shows, and nothing in the language clears it.
 */
export type Flags = Readonly<{ sensitive?: boolean; ephemeral?: boolean; concealed?: boolean }>;

type Tagged<Kind extends string, Fields = object> = Readonly<{ kind: Kind; type: Type } & Fields> & Flags;

export type Sequence = Tagged<"list" | "set" | "tuple", { items: readonly Value[] }>;
/** Entries are in key order. */
export type Mapping = Tagged<"map" | "object", { entries: ReadonlyMap<string, Value> }>;

/** What is known of an unknown. The bounds are on a number, or on the length of a collection. */
export type Facts = Readonly<{ notNull?: boolean; prefix?: string; min?: number; max?: number }>;

export type Value =
  | Tagged<"null">
  | Tagged<"unknown", { facts?: Facts }>
  | Tagged<"string", { value: string }>
  | Tagged<"number", { value: Num }>
  | Tagged<"bool", { value: boolean }>
  | Sequence
  | Mapping;

/** Attribute names and map keys are strings; positions in a list, set or tuple are numbers. */
export type Path = readonly (string | number)[];

export type Entry = readonly [string, Value];
type Entries = Iterable<Entry> | Readonly<Record<string, Value>>;

const TRUE: Value = { kind: "bool", type: t.bool, value: true };
const FALSE: Value = { kind: "bool", type: t.bool, value: false };

export const bool = (value: boolean): Value => (value ? TRUE : FALSE);
export const string = (value: string): Value => ({ kind: "string", type: t.string, value: normalize(value) });
export const nullOf = (type: Type = t.dynamic): Value => ({ kind: "null", type });
export const unknown = (type: Type = t.dynamic): Value => ({ kind: "unknown", type });

/** A JavaScript fraction is read as it prints, so `number(0.1)` is what `0.1` is in a file. */
export function number(value: Num): Value {
  const isExact = typeof value !== "number" || Number.isSafeInteger(value);
  return { kind: "number", type: t.number, value: isExact ? value : (parseNumber(String(value)) ?? value) };
}

export const list = (element: Type, items: readonly Value[]): Sequence => ({
  kind: "list",
  type: t.list(element),
  items,
});

export const tuple = (items: readonly Value[]): Sequence => ({
  kind: "tuple",
  type: t.tuple(items.map((item) => item.type)),
  items,
});

export const map = (element: Type, entries: Entries): Mapping => ({
  kind: "map",
  type: t.map(element),
  entries: inKeyOrder(entries),
});

export const object = (entries: Entries): Mapping => sortedObject(inKeyOrder(entries));

/** An object with the attributes of a schema's type, which are in key order. Where it can, it shares that type. */
export function objectLike(type: ObjectType, member: (name: string, type: Type) => Value): Mapping {
  const entries = new Map<string, Value>();
  let fits = true;
  type.attributes.forEach((declared, name) => {
    const value = member(name, declared);
    fits &&= sameType(value.type, declared);
    entries.set(name, value);
  });
  return fits ? { kind: "object", type, entries } : sortedObject(entries);
}

/** For entries whose keys are normalized and in order. */
export function sortedObject(sorted: ReadonlyMap<string, Value>): Mapping {
  const attributes = new Map<string, Type>();
  sorted.forEach((value, name) => attributes.set(name, value.type));
  return { kind: "object", type: { kind: "object", attributes }, entries: sorted };
}

const isList = (entries: Entries): entries is readonly Entry[] => Array.isArray(entries);
const normalized = (entry: Entry): Entry => {
  const key = normalize(entry[0]);
  return key === entry[0] ? entry : [key, entry[1]];
};
const byKey = (a: Entry, b: Entry): number => compareStrings(a[0], b[0]);

/** Of two entries with one key, the later wins. */
function inKeyOrder(entries: Entries): Map<string, Value> {
  const given = isList(entries) ? entries : Symbol.iterator in entries ? Array.from(entries) : Object.entries(entries);
  const pairs = given.map(normalized);
  if (pairs.some((pair, at) => at > 0 && byKey(pairs[at - 1], pair) > 0)) pairs.sort(byKey);
  const sorted = new Map<string, Value>();
  pairs.forEach((pair) => sorted.set(pair[0], pair[1]));
  return sorted;
}
