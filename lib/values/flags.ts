import { append } from "@/lib/collections/maps";
import { mapChildren, someValue, stepsInto } from "./parts";
import type { Flags, Mapping, Path, Value } from "./value";

export const NO_FLAGS: Flags = {};

export const SECRET_TEXT = "(sensitive value)";

/** A path in which null stands for every element or key. */
export type PathPattern = readonly (Path[number] | null)[];

export const hasFlags = (flags: Flags): boolean =>
  flags.sensitive === true || flags.concealed === true || flags.ephemeral === true;
export const containsSensitive = (value: Value): boolean => someValue(value, (inner) => inner.sensitive === true);

/** Whether Plandock hides the value. Only a secret map and its keys are sensitive without the `concealed` flag. */
export const isConcealed = (flags: Flags): boolean => flags.concealed === true || flags.sensitive === true;
export const containsConcealed = (value: Value): boolean => someValue(value, isConcealed);

/** The one way for a message to quote a value. `sources` are the flags of whatever `text` was taken from. */
export const quoteUnlessConcealed = (text: string, sources: readonly Flags[], instead = SECRET_TEXT): string =>
  sources.some(isConcealed) ? instead : text;

export const joinFlags = (a: Flags, b: Flags): Flags => (hasFlags(b) ? bothFlags(a, b) : a);

function bothFlags(a: Flags, b: Flags): Flags {
  return {
    ...((a.sensitive || b.sensitive) && { sensitive: true }),
    ...((a.ephemeral || b.ephemeral) && { ephemeral: true }),
    ...((a.concealed || b.concealed) && { concealed: true }),
  };
}

/** Adds flags; none is ever taken away. */
export const withFlags = <V extends Value>(value: V, flags: Flags): V =>
  hasFlags(flags) ? { ...value, ...joinFlags(NO_FLAGS, flags) } : value;

/** Each instance of a module may take the same large map as a secret. */
const concealedEntries = new WeakMap<Mapping["entries"], Mapping["entries"]>();

/** Conceals all but the keys of maps and objects, which are names. A map that bears the flag itself has secret keys. */
export function conceal(value: Value): Value {
  if (value.kind === "null" && (value.type.kind === "map" || value.type.kind === "object")) return value;
  // A copy of a resource's entries would lose the legacy attributes that they answer for.
  if (!("entries" in value) || value.entries.constructor !== Map) return withFlags(value, { concealed: true });
  const entries =
    concealedEntries.get(value.entries) ?? new Map(Array.from(value.entries, ([key, entry]) => [key, conceal(entry)]));
  concealedEntries.set(value.entries, entries).set(entries, entries);
  return { ...value, entries };
}

export const sensitive = (value: Value): Value => withFlags(conceal(value), { sensitive: true });

/** Gives a value the flags that its variable or output declares. */
export const withDeclaredFlags = (value: Value, { sensitive, ephemeral }: Flags): Value =>
  sensitive || ephemeral ? withFlags(conceal(value), { sensitive, ephemeral }) : value;

/** Every flag on the value or inside it. */
export function deepFlags(value: Value): Flags {
  if (!someValue(value, hasFlags)) return NO_FLAGS;
  const holds = (flag: keyof Flags): boolean => someValue(value, (inner) => inner[flag] === true);
  return { sensitive: holds("sensitive"), ephemeral: holds("ephemeral"), concealed: holds("concealed") };
}

/** The flags that Terraform sees on the value itself: for a set, those of its elements too. */
export const ownFlags = (value: Value): Flags => (value.kind === "set" ? deepFlags(value) : value);

/** Takes away what `ownFlags` gives. The caller puts those on its result. */
export function withoutOwnFlags(value: Value): Value {
  if (value.kind === "set") return withoutFlags(value);
  return hasFlags(value) ? bare(value) : value;
}

function bare({ sensitive, ephemeral, concealed, ...value }: Value): Value {
  return value;
}

export const withoutFlags = (value: Value): Value =>
  someValue(value, hasFlags) ? mapChildren(bare(value), withoutFlags) : value;

/** Takes Terraform's flags off the value and all that is inside it. What was concealed stays so. */
export const onlyConcealed = (value: Value): Value =>
  someValue(value, hasFlags)
    ? withFlags(mapChildren(bare(value), onlyConcealed), { concealed: value.concealed })
    : value;

/** As Terraform records them: a set with a sensitive element counts whole. */
export function sensitivePaths(value: Value): Path[] {
  if (!containsSensitive(value)) return [];
  if (ownFlags(value).sensitive) return [[]];
  return stepsInto(value).flatMap(([step, child]) => sensitivePaths(child).map((path) => [step, ...path]));
}

export function concealedPaths(value: Value): Path[] {
  if (value.concealed) return [[]];
  if (!someValue(value, (inner) => inner.concealed === true)) return [];
  return stepsInto(value).flatMap(([step, child]) => concealedPaths(child).map((path) => [step, ...path]));
}

/** Applies `mark` at each path. A path that leads nowhere is passed over. */
export function markAt(value: Value, paths: readonly PathPattern[], mark: (value: Value) => Value): Value {
  if (paths.length === 0) return value;
  if (paths.some((path) => path.length === 0)) return mark(value);
  const rests = new Map<PathPattern[number], PathPattern[]>();
  for (const [step, ...rest] of paths) append(rests, step, rest);
  return mapChildren(value, (child, step) =>
    markAt(child, [...(rests.get(step) ?? []), ...(rests.get(null) ?? [])], mark),
  );
}

export const markSensitive = (value: Value, paths: readonly Path[]): Value => markAt(value, paths, sensitive);

/** Puts back what `concealedPaths` found. */
export const markConcealed = (value: Value, paths: readonly PathPattern[]): Value =>
  markAt(value, paths, (part) => withFlags(part, { concealed: true }));
