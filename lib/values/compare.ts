import { sameNumber } from "./arithmetic";
import { someValue } from "./parts";
import type { Type } from "./type";
import type { Value } from "./value";

const isUnknown = (value: Value): boolean => value.kind === "unknown";

/** Known all the way down. */
export const isKnown = (value: Value): boolean => !someValue(value, isUnknown);

function sameEntries<T>(a: ReadonlyMap<string, T>, b: ReadonlyMap<string, T>, same: (a: T, b: T) => boolean): boolean {
  if (a.size !== b.size) return false;
  // Unlike for-of, this makes no pair for each entry.
  let isSame = true;
  a.forEach((item, key) => (isSame &&= b.has(key) && same(item, b.get(key)!)));
  return isSame;
}

const sameItems = <T>(a: readonly T[], b: readonly T[], same: (a: T, b: T) => boolean): boolean =>
  a.length === b.length && a.every((item, index) => same(item, b[index]));

/** Which attributes are optional does not count. */
export function sameType(a: Type, b: Type): boolean {
  if (a === b) return true;
  if (a.kind !== b.kind) return false;
  if ("element" in a && "element" in b) return sameType(a.element, b.element);
  if (a.kind === "tuple" && b.kind === "tuple") return sameItems(a.elements, b.elements, sameType);
  return a.kind !== "object" || b.kind !== "object" || sameEntries(a.attributes, b.attributes, sameType);
}

/** Structural, ignoring flags. All nulls are alike, and so are all unknowns. */
export function sameValue(a: Value, b: Value): boolean {
  if (a === b) return true;
  if (a.kind !== b.kind) return false;
  if (a.kind === "number" && b.kind === "number") return sameNumber(a.value, b.value);
  if ("value" in a && "value" in b) return a.value === b.value;
  if ("items" in a && "items" in b) return sameItems(a.items, b.items, sameValue);
  return !("entries" in a && "entries" in b) || sameEntries(a.entries, b.entries, sameValue);
}
