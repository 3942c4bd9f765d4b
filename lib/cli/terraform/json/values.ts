import { isKnown } from "@/lib/values/compare";
import { containsSensitive, ownFlags } from "@/lib/values/flags";
import { type Json, type JsonObject, toJson, typeToJson } from "@/lib/values/json";
import type { Value } from "@/lib/values/value";

function mapEntries(entries: ReadonlyMap<string, Value>, change: (value: Value) => Json | undefined): JsonObject {
  return Object.fromEntries(Array.from(entries, ([key, value]) => [key, change(value)]));
}

/** An unknown attribute is left out, and an unknown element is null. */
export function knownPart(value: Value): Json | undefined {
  if ("items" in value) return value.items.map((item) => knownPart(item) ?? null);
  if ("entries" in value) return mapEntries(value.entries, knownPart);
  return value.kind === "unknown" ? undefined : toJson(value);
}

/** The value's shape, with true wherever it is unknown. */
export function unknownMask(value: Value): Json {
  if ("items" in value) return value.items.map(unknownMask);
  return "entries" in value
    ? mapEntries(value.entries, (item) => unknownMask(item) || undefined)
    : value.kind === "unknown";
}

/** The value's shape, with true wherever it is sensitive. */
export function sensitiveMask(value: Value): Json {
  if (ownFlags(value).sensitive) return true;
  if ("items" in value) return value.items.map(sensitiveMask);
  if ("entries" in value) return mapEntries(value.entries, (item) => sensitiveMask(item) || undefined);
  if (value.kind !== "unknown") return false;
  const { kind } = value.type;
  return kind === "map" || kind === "object" ? {} : kind === "list" || kind === "set" || kind === "tuple" ? [] : false;
}

export const outputJson = (value: Value): JsonObject => ({
  sensitive: containsSensitive(value),
  ...(isKnown(value) && { type: typeToJson(value.type), value: toJson(value) }),
});

export const byName = <Item>(entries: Iterable<readonly [string, Item]>, describe: (item: Item) => Json): JsonObject =>
  Object.fromEntries(
    Array.from(entries, ([name, item]) => [name, describe(item)] as const).sort(([one], [other]) =>
      one < other ? -1 : 1,
    ),
  );

/** Terraform leaves out most collections when they are empty. */
export const unlessEmpty = <Collection extends object>(collection: Collection): Collection | undefined =>
  Object.keys(collection).length > 0 ? collection : undefined;
