// The two ways in which a value is concealed for being like another, where no expression connects them.
import { sameValue } from "@/lib/values/compare";
import { containsConcealed, withFlags } from "@/lib/values/flags";
import { valueAt } from "@/lib/values/path";
import { mapChildren, type Value } from "@/lib/values/value";
import { scrubber } from "./scrubber";

/** A shorter secret is taken for repeated only where it is a whole string. */
const SHORTEST_PART = 4;

/** Conceals each part that is the same as the concealed part at its place in `other`, another edition of the value. */
export function keepConcealed(value: Value, other: Value | undefined): Value {
  if (!other || !containsConcealed(other)) return value;
  if (other.concealed && sameValue(value, other)) return withFlags(value, { concealed: true });
  return mapChildren(value, (child, step) => {
    const twin = other.kind === "set" ? other.items.findIndex((item) => sameValue(item, child)) : step;
    return keepConcealed(child, valueAt(other, [twin]));
  });
}

/** Conceals each string that holds one of the secrets, and each map with such a key. The `open` strings are passed over. */
export function concealEchoes(value: Value, secrets: readonly string[], open: ReadonlySet<string> = new Set()): Value {
  if (secrets.length === 0) return value;
  const whole = new Set(secrets);
  const scrub = scrubber(secrets.filter(({ length }) => length >= SHORTEST_PART));
  const echoes = (text: string): boolean => text !== "" && !open.has(text) && (whole.has(text) || scrub(text) !== text);
  function visit(part: Value): Value {
    const texts = part.kind === "string" ? [part.value] : part.kind === "map" ? [...part.entries.keys()] : [];
    return texts.some(echoes) ? withFlags(part, { concealed: true }) : mapChildren(part, visit);
  }
  return visit(value);
}
