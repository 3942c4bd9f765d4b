import { remember } from "@/lib/collections/maps";
import { sameValue } from "@/lib/values/compare";
import { someValue } from "@/lib/values/parts";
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

const PARTS_WORTH_REMEMBERING = 30;
const CHARACTERS_PER_PART = 100;
const verdicts = new WeakMap<Value, Map<Value, boolean>>();

const ABSENT = nullOf();

export const partAt = (value: Value, path: Path): Value => valueAt(value, path) ?? ABSENT;

/** Without the flags of the whole, which no comparison looks at. */
const childAt = (value: Value, step: Path[number]): Value =>
  (typeof step === "number" ? "items" in value && value.items[step] : "entries" in value && value.entries.get(step)) ||
  ABSENT;

/** A value that is not yet known may turn out to differ. */
export function differs(pair: Pair<Value>): boolean {
  const now = pair[1];
  if ("value" in now) return !sameValue(pair[0], now);
  const known = verdicts.get(now)?.get(pair[0]);
  if (known !== undefined) return known;
  let size = 0;
  const hasUnknown = someValue(now, (part) => {
    size += part.kind === "string" ? 1 + part.value.length / CHARACTERS_PER_PART : 1;
    return part.kind === "unknown";
  });
  const verdict = hasUnknown || !sameValue(pair[0], now);
  // Thousands of instances may each read the same large value.
  if (size >= PARTS_WORTH_REMEMBERING) remember(verdicts, now, () => new Map()).set(pair[0], verdict);
  return verdict;
}

/** As much of the path as leads somewhere, if what is there differs. The elements of a set have no positions to compare. */
export function differingPath(whole: Pair<Value>, path: Path): Path | undefined {
  let old = whole[0];
  let now = whole[1];
  let depth = 0;
  for (; depth < path.length && old.kind !== "set" && now.kind !== "set" && now.kind !== "unknown"; depth++) {
    old = childAt(old, path[depth]);
    now = childAt(now, path[depth]);
  }
  return differs([old, now]) ? (depth < path.length ? path.slice(0, depth) : path) : undefined;
}

export const stepsOf = (value: Value): Path =>
  "entries" in value ? [...value.entries.keys()] : "items" in value ? [...value.items.keys()] : [];

/** The keys or positions at which two collections differ. */
export const differingSteps = (pair: Pair<Value>): Path =>
  [...new Set(stepsOf(pair[1]).concat(stepsOf(pair[0])))].filter((step) =>
    differs([childAt(pair[0], step), childAt(pair[1], step)]),
  );
