// The two ways in which a value is concealed for being like another, where no expression connects them.
import { sameValue } from "@/lib/values/compare";
import { encodeValue } from "@/lib/values/encoding";
import { containsConcealed, withFlags, withoutFlags } from "@/lib/values/flags";
import { mapChildren } from "@/lib/values/parts";
import { valueAt } from "@/lib/values/path";
import type { Value } from "@/lib/values/value";
import { scrubber } from "./scrubber";
import { SHORTEST_STRAY } from "./scrubber";
import { scalarText } from "./texts";

const contentOf = (value: Value): string => JSON.stringify(encodeValue(withoutFlags(value)));

/** Conceals each part that is the same as the concealed part at its place in `other`, another edition of the value. */
export function keepConcealed(value: Value, other: Value | undefined): Value {
  if (!other || !containsConcealed(other)) return value;
  if (other.concealed && sameValue(value, other)) return withFlags(value, { concealed: true });
  // An element may have moved.
  const elements = "items" in other ? other.items.map((item) => withFlags(item, other)).filter(containsConcealed) : [];
  const twins = new Map(elements.map((item) => [contentOf(item), item]));
  return mapChildren(value, (child, step) =>
    keepConcealed(child, (twins.size > 0 ? twins.get(contentOf(child)) : undefined) ?? valueAt(other, [step])),
  );
}

/** Conceals each string or number whose text passes the test, and each map with such a key. */
export function concealWhere(value: Value, isSecret: (text: string, part: Value) => boolean): Value {
  const texts = value.kind === "map" ? [...value.entries.keys()] : [scalarText(value)];
  return texts.some((text) => text && isSecret(text, value))
    ? withFlags(value, { concealed: true })
    : mapChildren(value, (child) => concealWhere(child, isSecret));
}

/** Gives a function that conceals each string that holds one of the secrets. The `open` strings are passed over. */
export function concealEchoes(secrets: readonly string[], open?: ReadonlySet<string>): (value: Value) => Value {
  if (secrets.length === 0) return (value) => value;
  const whole = new Set(secrets);
  const scrub = scrubber(secrets.filter(({ length }) => length >= SHORTEST_STRAY));
  const echoes = (text: string, { kind }: Value): boolean =>
    kind !== "number" && !open?.has(text) && (whole.has(text) || scrub(text) !== text);
  return (value) => concealWhere(value, echoes);
}
