import { graphemes } from "@/lib/hcl/graphemes";
import { isKnown } from "@/lib/values/compare";
import { toJsNumber } from "@/lib/values/number";
import { children } from "@/lib/values/parts";
import { sameType, t, type Type } from "@/lib/values/type";
import { type Facts, list, number, object, tuple, unknown, type Value } from "@/lib/values/value";

// What is known of an unknown decides some conditions at plan time, such as `"web-${id}" != ""`.

const LONGEST_KNOWN_LENGTH = 10_000;

/** An unknown with these facts, or a known value if they leave only one. */
export function refined(type: Type, facts: Facts): Value {
  if (type.kind === "dynamic") return unknown();
  const { notNull, min = type.kind === "number" ? -Infinity : 0, max } = facts;
  if (notNull && min === max) {
    if (type.kind === "number") return number(min);
    if (type.kind === "list" && min <= LONGEST_KNOWN_LENGTH)
      return list(type.element, Array(min).fill(unknown(type.element)));
    if (type.kind === "set" && min <= 1) return { kind: "set", type, items: Array(min).fill(unknown(type.element)) };
    if (type.kind === "map" && min === 0) return { kind: "map", type, entries: new Map() };
  }
  return { kind: "unknown", type, facts };
}

export const notNull = (type: Type): Value => refined(type, { notNull: true });

/** An unknown tuple or object, as a known one whose parts are unknown. Anything else is left as it is. */
export function withUnknownParts(value: Value): Value {
  const { kind, type } = value;
  if (kind !== "unknown") return value;
  if (type.kind === "tuple") return tuple(type.elements.map((element) => unknown(element)));
  return type.kind === "object"
    ? object(Array.from(type.attributes, ([name, inner]) => [name, unknown(inner)] as const))
    : value;
}

export const isNotNull = (value: Value): boolean =>
  value.kind === "unknown" ? value.facts?.notNull === true : value.kind !== "null";

/** The last character is left out if what follows could combine with it. */
export function startingWith(text: string): Value {
  const start = text.slice(0, 128);
  const prefix = /[-_:;/\\,.(){}[\]|?!~ \t@#$%^&*+"']$/.test(start) ? start : graphemes(start).slice(0, -1).join("");
  return refined(t.string, { notNull: true, prefix });
}

export type Bounds = Readonly<{ min: number; max: number }>;

/** Of a number, or of a collection's length. */
export function bounds(value: Value): Bounds {
  if (value.kind === "number") return { min: toJsNumber(value.value), max: toJsNumber(value.value) };
  if (value.kind === "unknown" || value.kind === "null") {
    const facts = value.kind === "unknown" ? value.facts : undefined;
    return { min: facts?.min ?? (value.type.kind === "number" ? -Infinity : 0), max: facts?.max ?? Infinity };
  }
  const size = "entries" in value ? value.entries.size : children(value).length;
  // The unknown elements of a set may turn out to be equal.
  return { min: value.kind === "set" && !isKnown(value) ? 1 : size, max: size };
}

/** One of two values of a type, and it is not yet known which. */
export function either(a: Value, b: Value, type: Type): Value {
  const facts = { notNull: isNotNull(a) && isNotNull(b) };
  const isBounded = sameType(a.type, b.type) && (a.type.kind === "number" || "element" in a.type);
  if (!isBounded) return refined(type, facts);
  const [first, second] = [bounds(a), bounds(b)];
  return refined(type, { ...facts, min: Math.min(first.min, second.min), max: Math.max(first.max, second.max) });
}
