import { pairCache } from "@/lib/collections/maps";
import { isKnown, sameValue } from "@/lib/values/compare";
import { valueAt } from "@/lib/values/path";
import { nullOf, type Path, type Value } from "@/lib/values/value";

/** Something as it was, and as it is. */
export type Pair<Item> = readonly [old: Item, now: Item];

export const both = <From, To>(pair: Pair<From>, map: (item: From, side: 0 | 1) => To): Pair<To> => [
  map(pair[0], 0),
  map(pair[1], 1),
];

export const pick = <Item, Key extends keyof Item>(pair: Pair<Item>, key: Key): Pair<Item[Key]> =>
  both(pair, (item) => item[key]);
const verdicts = pairCache<boolean>();

const ABSENT = nullOf();

export const partAt = (value: Value, path: Path): Value => valueAt(value, path) ?? ABSENT;

/** A value that is not yet known may turn out to differ. */
export function differs(pair: Pair<Value>): boolean {
  const now = pair[1];
  return "items" in now || "entries" in now ? verdicts(pair[0], now, () => compare(pair)) : compare(pair);
}

const compare = (pair: Pair<Value>): boolean => !sameValue(pair[0], pair[1]) || !isKnown(pair[1]);

/** As much of the path as leads somewhere. The elements of a set have no positions to compare. */
export function narrow(whole: Pair<Value>, path: Path): Path {
  let [old, now] = whole;
  const end = path.findIndex((step) => {
    if (old.kind === "set" || now.kind === "set" || now.kind === "unknown") return true;
    old = partAt(old, [step]);
    now = partAt(now, [step]);
    return false;
  });
  return end < 0 ? path : path.slice(0, end);
}

export const stepsOf = (value: Value): Path =>
  "entries" in value ? [...value.entries.keys()] : "items" in value ? [...value.items.keys()] : [];

/** The keys or positions at which two collections differ. */
export const differingSteps = (pair: Pair<Value>): Path =>
  [...new Set([...stepsOf(pair[1]), ...stepsOf(pair[0])])].filter((step) =>
    differs(both(pair, (value) => partAt(value, [step]))),
  );
