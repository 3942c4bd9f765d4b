import type { Redacted } from "@/lib/secrets/redacted";
import { isConcealed, sensitive } from "@/lib/values/flags";
import { fromJson, isJsonArray, isJsonObject, type Json, JsonNumber } from "@/lib/values/json";
import { parseNumber } from "@/lib/values/number";
import { t } from "@/lib/values/type";
import { bool, map, nullOf, number, object, string, tuple, unknown, type Value } from "@/lib/values/value";

type Mirror = Json | undefined;

const partOf = (json: Mirror, step: string | number): Mirror =>
  typeof json === "object" && json !== null && Object.hasOwn(json, step)
    ? (json as Record<string, Json>)[step]
    : undefined;

const keysOf = (json: Mirror): string[] => (isJsonObject(json) ? Object.keys(json) : []);

function shapeOf(json: Mirror, unknowns: Mirror, secrets: readonly Mirror[], isAttribute: boolean): Value {
  if (unknowns === true) return unknown();
  const part = (step: string | number): Value =>
    readValue(
      partOf(json, step),
      partOf(unknowns, step),
      secrets.map((mirror) => partOf(mirror, step)),
      typeof step === "string",
    );
  if (isJsonArray(json)) return tuple(json.map((_, index) => part(index)));
  // Written out, 1e9999 has ten thousand digits.
  if (json instanceof JsonNumber && /e[+-]?\d{3}/i.test(json.text)) throw new RangeError("The number is too long.");
  if (!isJsonObject(json)) return fromJson(json ?? null, t.dynamic);
  const entries = Array.from(new Set([...keysOf(json), ...keysOf(unknowns)]), (name) => [name, part(name)] as const);
  // With no schema, an attribute that holds only strings is taken for a map, such as `tags`.
  const isMap = isAttribute && entries.every(([, { kind }]) => kind === "string" || kind === "unknown");
  return isMap ? map(t.dynamic, entries) : object(entries);
}

/** `unknowns` and each of `secrets` mirror the value, with `true` at the places that they speak of. */
export function readValue(
  json: Mirror,
  unknowns?: Mirror,
  secrets: readonly Mirror[] = [],
  isAttribute = false,
): Value {
  const value = shapeOf(json, unknowns, secrets.filter(Boolean), isAttribute);
  return secrets.includes(true) ? sensitive(value) : value;
}

/** Each secret's hash stands in for it, which is enough to tell whether it changes. */
export function withStandIns(value: Redacted): Value {
  switch (value.kind) {
    case "null":
      return nullOf();
    case "unknown":
      return unknown();
    case "secret":
      return sensitive(string(value.name ? `${value.name}=${value.hash}` : value.hash));
    case "string":
      return string(value.text);
    case "number":
      return number(parseNumber(value.text)!);
    case "bool":
      return bool(value.text === "true");
    case "list":
    case "set":
      return tuple(value.items.map(withStandIns));
    default: {
      const entries = value.entries.map(([name, entry]) => [name, withStandIns(entry)] as const);
      return value.kind === "map" ? map(t.dynamic, entries) : object(entries);
    }
  }
}

/** Puts an unknown of no type in each stand-in's place. As a string, it would be known to differ from `true`. */
export function withoutStandIns(value: Value): Value {
  if (isConcealed(value)) return sensitive(unknown());
  if ("items" in value) return tuple(value.items.map(withoutStandIns));
  if (!("entries" in value)) return value;
  const entries = Array.from(value.entries, ([name, entry]) => [name, withoutStandIns(entry)] as const);
  return value.type.kind === "map" ? map(t.dynamic, entries) : object(entries);
}
