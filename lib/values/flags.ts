import { someValue } from "./compare";
import { type Flags, type Path, type Value, mapChildren } from "./value";

const NONE: Flags = {};

export const hasFlags = (flags: Flags): boolean => flags.sensitive === true || flags.ephemeral === true;
export const containsSensitive = (value: Value): boolean => someValue(value, (inner) => inner.sensitive === true);

export function joinFlags(a: Flags, b: Flags): Flags {
  if (!hasFlags(b)) return a;
  const [sensitive, ephemeral] = [a.sensitive || b.sensitive, a.ephemeral || b.ephemeral];
  return { ...(sensitive && { sensitive }), ...(ephemeral && { ephemeral }) };
}

/** Adds flags; none is ever taken away. */
export const withFlags = <V extends Value>(value: V, flags: Flags): V =>
  hasFlags(flags) ? { ...value, ...joinFlags(NONE, flags) } : value;

export const sensitive = (value: Value): Value => withFlags(value, { sensitive: true });

/** Every flag on the value or inside it. */
export function deepFlags(value: Value): Flags {
  if (!someValue(value, hasFlags)) return NONE;
  return { sensitive: containsSensitive(value), ephemeral: someValue(value, (inner) => inner.ephemeral === true) };
}

/** The flags that Terraform sees on the value itself: for a set, those of its elements too. */
export const ownFlags = (value: Value): Flags => (value.kind === "set" ? deepFlags(value) : value);

/** Takes away what `ownFlags` gives. */
export function withoutOwnFlags(value: Value): Value {
  if (value.kind === "set") return withoutFlags(value);
  return hasFlags(value) ? bare(value) : value;
}

function bare({ sensitive, ephemeral, ...value }: Value): Value {
  return value;
}

export const withoutFlags = (value: Value): Value =>
  someValue(value, hasFlags) ? mapChildren(bare(value), withoutFlags) : value;

/** As Terraform records them: a set with a sensitive element counts whole. */
export function sensitivePaths(value: Value): Path[] {
  if (!containsSensitive(value)) return [];
  if (ownFlags(value).sensitive) return [[]];
  const steps = "items" in value ? [...value.items.entries()] : "entries" in value ? [...value.entries] : [];
  return steps.flatMap(([step, child]) => sensitivePaths(child).map((path) => [step, ...path]));
}

/** A path that leads nowhere is passed over. */
export function markSensitive(value: Value, paths: readonly Path[]): Value {
  if (paths.length === 0) return value;
  if (paths.some((path) => path.length === 0)) return sensitive(value);
  const rests = new Map<string | number, Path[]>();
  for (const [step, ...rest] of paths) rests.set(step, [...(rests.get(step) ?? []), rest]);
  return mapChildren(value, (child, step) => markSensitive(child, rests.get(step) ?? []));
}
