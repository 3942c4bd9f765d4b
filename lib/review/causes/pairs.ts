import { remember, sameEntries, sameItems } from "@/lib/collections/maps";
import { sameValue } from "@/lib/values/compare";
import { valueAt } from "@/lib/values/path";
import { type Mapping, nullOf, type Path, type Sequence, type Value } from "@/lib/values/value";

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

/** The parts that the comparison under way has looked at. */
let partsSeen = 0;

function partsDiffer(old: Value, now: Value): boolean {
  partsSeen += now.kind === "string" ? 1 + Math.floor(now.value.length / CHARACTERS_PER_PART) : 1;
  if (now.kind === "unknown" || old.kind !== now.kind) return true;
  if ("items" in now) return !sameItems((old as Sequence).items, now.items, partsAgree);
  return "entries" in now ? !sameEntries((old as Mapping).entries, now.entries, partsAgree) : !sameValue(old, now);
}

const partsAgree = (old: Value, now: Value): boolean => !partsDiffer(old, now);

/** A value that is not yet known may turn out to differ. */
export function differs({ 0: old, 1: now }: Pair<Value>): boolean {
  if ("value" in now) return !sameValue(old, now);
  const known = verdicts.get(now)?.get(old);
  if (known !== undefined) return known;
  partsSeen = 0;
  const verdict = partsDiffer(old, now);
  // Thousands of instances may each read the same large value.
  if (partsSeen >= PARTS_WORTH_REMEMBERING) remember(verdicts, now, () => new Map()).set(old, verdict);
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
export function differingSteps({ 0: old, 1: now }: Pair<Value>): Path {
  const gone = stepsOf(old).filter((step) => childAt(now, step) === ABSENT);
  return stepsOf(now)
    .concat(gone)
    .filter((step) => differs([childAt(old, step), childAt(now, step)]));
}
