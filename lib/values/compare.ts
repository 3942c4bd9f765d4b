import { sameEntries, sameItems } from "@/lib/collections/maps";
import { sameNumber } from "./arithmetic";
import { someValue } from "./parts";
import type { Value } from "./value";

const isUnknown = (value: Value): boolean => value.kind === "unknown";

/** Known all the way down. */
export const isKnown = (value: Value): boolean => !someValue(value, isUnknown);

/** Structural, ignoring flags. All nulls are alike, and so are all unknowns. */
export function sameValue(a: Value, b: Value): boolean {
  if (a === b) return true;
  if (a.kind !== b.kind) return false;
  if (a.kind === "number" && b.kind === "number") return sameNumber(a.value, b.value);
  if ("value" in a && "value" in b) return a.value === b.value;
  if ("items" in a && "items" in b) return sameItems(a.items, b.items, sameValue);
  return !("entries" in a && "entries" in b) || sameEntries(a.entries, b.entries, sameValue);
}
