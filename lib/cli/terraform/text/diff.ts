import { diffArrays } from "diff/lib/diff/array.js";
import { sameValue } from "@/lib/values/compare";
import { ownFlags, withoutFlags } from "@/lib/values/flags";
import { children } from "@/lib/values/parts";
import { t, type Type } from "@/lib/values/type";
import type { Path, Value } from "@/lib/values/value";

export type Mark = "same" | "create" | "delete" | "update";

/** What changed between two values, before any of it is drawn. */
export type Diff = Readonly<{
  mark: Mark;
  forces: boolean;
  /** Part of a nested attribute, which is drawn a little differently from a plain value of the same shape. */
  isNested?: boolean;
  /** The key of a block in a map of blocks. */
  label?: string;
}> &
  (
    | Readonly<{ kind: "write-only" }>
    | Readonly<{ kind: "scalar"; before?: Value; after?: Value }>
    | Readonly<{ kind: "unknown"; before?: Diff }>
    | Readonly<{ kind: "sensitive"; becomes?: "sensitive" | "plain"; isValueSame: boolean }>
    | Readonly<{ kind: "retyped"; before: Diff; after: Diff }>
    | Readonly<{ kind: "list" | "set"; items: readonly Diff[] }>
    | Readonly<{ kind: "map" | "object"; entries: Entries }>
    | Readonly<{ kind: "block"; entries: Entries; blocks: Entries }>
  );
export type Entries = readonly (readonly [string, Diff])[];

/** Undefined is a value that is not there at all. `forcing` holds the replace paths, from here down. */
export type Pair = Readonly<{ before?: Value; after?: Value; forcing: readonly Path[] }>;

const below = (paths: readonly Path[], step: string | number): readonly Path[] =>
  paths.length === 0 ? paths : paths.filter(([first]) => first === step).map((path) => path.slice(1));
export const isForcing = ({ forcing }: Pair): boolean =>
  forcing.length > 0 && forcing.some((path) => path.length === 0);
export const present = (value: Value | undefined): Value | undefined => (value?.kind === "null" ? undefined : value);
export const isEitherPresent = ({ before, after }: Pair): boolean => Boolean(present(before) ?? present(after));
const entryOf = (value: Value | undefined, key: string): Value | undefined =>
  value && "entries" in value ? value.entries.get(key) : undefined;
export const isSensitive = (value: Value | undefined): boolean => Boolean(value && ownFlags(value).sensitive);

export const unflagged = ({ before, after, forcing }: Pair): Pair => ({
  before: before && withoutFlags(before),
  after: after && withoutFlags(after),
  forcing,
});

export function markOf({ before, after }: Pair, isChanged: () => boolean): Mark {
  if (!before || !after) return before ? "delete" : after ? "create" : "same";
  return isChanged() ? "update" : "same";
}
export const containerMark = (pair: Pair, inside: readonly Diff[]): Mark =>
  markOf(pair, () => inside.some(({ mark }) => mark !== "same"));

export const entriesMark = (pair: Pair, ...groups: readonly Entries[]): Mark =>
  markOf(pair, () => groups.some((entries) => entries.some(([, { mark }]) => mark !== "same")));

export const isSensitiveOrUnknown = ({ before, after }: Pair): boolean =>
  after?.kind === "unknown" || isSensitive(before) || isSensitive(after);

/** A sensitive value shows only that it changed, and an unknown one only what it was. */
export function concealed<Shape>(pair: Pair, diffOpenly: (pair: Pair, shape: Shape) => Diff, shape: Shape): Diff {
  const { before, after } = pair;
  const forces = isForcing(pair);
  const was = isSensitive(before);
  const is = isSensitive(after);
  if (was || is) {
    const inner = diffOpenly(unflagged(pair), shape).mark;
    const becomes = before && after && was !== is ? (is ? "sensitive" : "plain") : undefined;
    return { kind: "sensitive", mark: becomes ? "update" : inner, forces, becomes, isValueSame: inner === "same" };
  }
  const old = present(before) && diffOpenly({ before, forcing: [] }, shape);
  return { kind: "unknown", mark: old ? "update" : "create", forces, before: old };
}

/** Lines up two sequences as `[index before, index after]`. `isEdited` pairs a removed item with an added one. */
export function align<Item>(
  before: readonly Item[],
  after: readonly Item[],
  same: (one: Item, other: Item) => boolean,
  isEdited: (one: Item, other: Item) => boolean = () => false,
): [number?, number?][] {
  const isReordered = (): boolean =>
    before.some((item, at) => !same(item, after[at])) &&
    before.every((item) => after.some((other) => same(item, other)));
  if (before.length === after.length && !isReordered()) return before.map((_, at) => [at, at]);

  const pairs: [number?, number?][] = [];
  let [from, to, fromEnd, toEnd] = [0, 0, 0, 0];
  function pairGap(): void {
    for (; from < fromEnd; from++)
      pairs.push([from, to < toEnd && isEdited(before[from], after[to]) ? to++ : undefined]);
    while (to < toEnd) pairs.push([undefined, to++]);
  }
  const runs = before.length && after.length ? diffArrays([...before], [...after], { comparator: same }) : [];
  for (const { added, removed, count } of runs) {
    if (!added && !removed) {
      pairGap();
      for (let left = count; left > 0; left--) pairs.push([from++, to++]);
    }
    fromEnd += added ? 0 : count;
    toEnd += removed ? 0 : count;
  }
  [fromEnd, toEnd] = [before.length, after.length];
  pairGap();
  return pairs;
}

/** A set's elements have no identity: each is kept, removed or added. */
export function alignSets(before: readonly Value[], after: readonly Value[]): [number?, number?][] {
  const unmatched = new Set(after.keys());
  const pairs = before.map((item, from): [number?, number?] => {
    for (const to of unmatched) if (sameValue(item, after[to]) && unmatched.delete(to)) return [from, to];
    return [from, undefined];
  });
  return [...pairs, ...Array.from(unmatched, (to): [number?, number?] => [undefined, to])];
}

export function itemPairs(pair: Pair, arrange: typeof alignSets): Pair[] {
  const [before, after] = [pair.before, pair.after].map((value) => (value ? children(value) : []));
  return arrange(before, after).map(([from = -1, to = -1]) => ({
    before: before[from],
    after: after[to],
    forcing: below(pair.forcing, to < 0 ? from : to),
  }));
}

export const entryPair = ({ before, after, forcing }: Pair, key: string): Pair => ({
  before: entryOf(before, key),
  after: entryOf(after, key),
  forcing: below(forcing, key),
});

export function keysOf({ before, after }: Pair): string[] {
  const old = before && "entries" in before ? Array.from(before.entries.keys()) : [];
  const next = after && "entries" in after ? Array.from(after.entries.keys()) : [];
  if (old.length === 0 || next.length === 0) return old.length > 0 ? old : next;
  return [...new Set([...old, ...next])].sort();
}

const shapeOf = (value: Value): string => ("items" in value ? "sequence" : "entries" in value ? "mapping" : value.kind);
const elementOf = (type: Type): Type => ("element" in type ? type.element : t.dynamic);
const areMappings = (one: Value, other: Value): boolean => "entries" in one && "entries" in other;

function diffItems(pair: Pair, type: Type, forces: boolean): Diff {
  const kind = type.kind === "set" ? "set" : "list";
  const pairs = itemPairs(pair, kind === "set" ? alignSets : (old, next) => align(old, next, sameValue, areMappings));
  const items = pairs.map((item) => diffValues(item, elementOf(type)));
  return { kind, mark: containerMark(pair, items), forces, items };
}

function diffEntries(pair: Pair, type: Type, forces: boolean): Diff {
  const entries: [string, Diff][] = [];
  keysOf(pair).forEach((key) => {
    const entry = entryPair(pair, key);
    if (type.kind === "object" && !isEitherPresent(entry)) return;
    const declared = type.kind === "object" && type.attributes.get(key);
    entries.push([key, declared ? diffAttribute(entry, declared) : diffValues(entry, elementOf(type))]);
  });
  return { kind: type.kind === "map" ? "map" : "object", mark: entriesMark(pair, entries), forces, entries };
}

const isRetyped = (before: Value, after: Value, type: Type): boolean =>
  shapeOf(before) !== shapeOf(after) &&
  (type.kind === "dynamic" || children(before).length + children(after).length > 0);

/** With a dynamic `type`, only the shape counts, as in JSON: every sequence is a list and every mapping an object. */
export function diffValues(pair: Pair, type: Type = t.dynamic): Diff {
  if (isSensitiveOrUnknown(pair)) return concealed(pair, diffValues, type);
  const { before, after } = pair;
  const forces = type.kind !== "dynamic" && isForcing(pair);
  if (before && after && isRetyped(before, after, type)) {
    const old = diffValues({ before, forcing: [] }, type);
    return { kind: "retyped", mark: "update", forces, before: old, after: diffValues({ after, forcing: [] }, type) };
  }
  const sample = present(after) ?? before ?? after;
  if (sample && "items" in sample) return diffItems(pair, type, forces);
  if (sample && "entries" in sample) return diffEntries(pair, type, forces);
  return { kind: "scalar", mark: markOf(pair, () => !sameValue(before!, after!)), forces, before, after };
}

const filled = (value: Value | undefined, type: Type): Value | undefined =>
  type.kind === "string" && value?.kind === "string" && value.value === "" ? undefined : present(value);

/** Terraform shows an attribute's empty string as if it were null, because older providers cannot tell the two apart. */
export const diffAttribute = ({ before, after, forcing }: Pair, type: Type): Diff =>
  diffValues({ before: filled(before, type), after: filled(after, type), forcing }, type);
