import { checkLimit } from "@/lib/hcl/limits";
import { bounds, notNull } from "@/lib/language/unknowns";
import { children } from "@/lib/values/parts";
import { set } from "@/lib/values/set";
import { innerTypes, t, type Type } from "@/lib/values/type";
import { unify } from "@/lib/values/unify";
import { list, type Sequence, tuple, unknown, type Value } from "@/lib/values/value";
import { convertArgument, failFunction, fn, rest } from "./define";
import { elementType, valueSet } from "./lists";
import { oneOf } from "./parameters";

const anySet = t.set(t.dynamic);

function commonSetType(sets: readonly Value[]): Type {
  // An empty set of no particular type has no say.
  const typed = sets.filter(
    (value) => value.kind === "unknown" || children(value).length > 0 || elementType(value).kind !== "dynamic",
  );
  return typed.length === 0
    ? anySet
    : t.set(unify(typed.map(elementType)) ?? failFunction("the sets have no element type in common"));
}

function combine(
  sets: readonly Sequence[],
  operation: (a: readonly Value[], b: readonly Value[]) => readonly Value[],
): Value {
  const type = commonSetType(sets);
  const members = sets.map((value, position) => children(convertArgument(value, type, position)));
  return set(innerTypes(type)[0], members.reduce(operation));
}

const keeping =
  (isShared: boolean) =>
  (a: readonly Value[], b: readonly Value[]): Value[] => {
    const others = valueSet(b);
    return a.filter((item) => others.has(item) === isShared);
  };

function product(factors: readonly Value[]): Value {
  if (factors.length < 2) failFunction("at least two arguments are required");
  const types = factors.map(({ type }, position) =>
    innerTypes(type).length === 0
      ? t.dynamic
      : (unify(innerTypes(type)) ?? failFunction("its elements have no type in common", position)),
  );
  const isSet = factors.some(({ type }) => type.kind === "set");
  if (factors.some(({ type }) => type.kind === "dynamic")) return unknown();
  const sizes = factors.map(bounds);
  if (factors.some(({ kind }, position) => kind === "unknown" || sizes[position].min < sizes[position].max)) {
    return notNull((isSet ? t.set : t.list)(t.tuple(types)));
  }
  const most = sizes.reduce((count, { max }) => count * max, 1);
  checkLimit("elements", most);
  let rows: Value[][] = most === 0 ? [] : [[]];
  for (const [position, factor] of factors.entries()) {
    const items = children(factor).map((item) => convertArgument(item, types[position], position));
    rows = rows.flatMap((row) => items.map((item) => [...row, item]));
  }
  return (isSet ? set : list)(t.tuple(types), rows.map(tuple));
}

export const setFunctions = {
  setunion: fn(
    { first_set: anySet, other_sets: rest(anySet) },
    commonSetType,
    ({ first_set, other_sets }) => combine([first_set, ...other_sets], (a, b) => [...a, ...b]),
    { unknowns: "inside" },
  ),
  setintersection: fn({ first_set: anySet, other_sets: rest(anySet) }, commonSetType, ({ first_set, other_sets }) =>
    combine([first_set, ...other_sets], keeping(true)),
  ),
  setsubtract: fn({ a: anySet, b: anySet }, commonSetType, ({ a, b }) => combine([a, b], keeping(false))),
  setproduct: fn({ sets: rest(oneOf(["list", "set", "tuple"], "argument")) }, t.dynamic, ({ sets }) => product(sets), {
    unknowns: "any",
    flags: "outer",
  }),
};
