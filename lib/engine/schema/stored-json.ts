import { convert } from "@/lib/values/convert";
import { fromJson, isJsonArray, isJsonObject, type Json, toJson, typeFromJson, typeToJson } from "@/lib/values/json";
import { hasDynamic, t, type Type } from "@/lib/values/type";
import { object, tuple, type Value } from "@/lib/values/value";
import { own } from "./schema";

// State holds a value of dynamic type together with its type, at any depth.

const dynamic = new WeakMap<Type, boolean>();

function holdsDynamic(type: Type): boolean {
  if (!dynamic.has(type)) dynamic.set(type, hasDynamic(type));
  return dynamic.get(type)!;
}

export function typeAt(type: Type, step: string | number): Type {
  if ("element" in type) return type.element;
  if (type.kind === "tuple") return type.elements[Number(step)] ?? t.dynamic;
  return (type.kind === "object" && type.attributes.get(String(step))) || t.dynamic;
}

export function toStoredJson(value: Value, type: Type): Json {
  if (!holdsDynamic(type) || value.type.kind === "dynamic") return toJson(value);
  if (type.kind === "dynamic") return { value: toJson(value), type: typeToJson(value.type) };
  if ("items" in value) return value.items.map((item, index) => toStoredJson(item, typeAt(type, index)));
  if (!("entries" in value)) return null;
  return Object.fromEntries(Array.from(value.entries, ([key, item]) => [key, toStoredJson(item, typeAt(type, key))]));
}

/** Throws a ConversionError. */
export function fromStoredJson(json: Json, type: Type): Value {
  if (!holdsDynamic(type)) return fromJson(json, type);
  if (isJsonArray(json))
    return convert(tuple(json.map((item, index) => fromStoredJson(item, typeAt(type, index)))), type);
  if (!isJsonObject(json)) return fromJson(json, type);
  if (type.kind === "dynamic") return fromJson(json.value ?? null, typeFromJson(json.type ?? null));
  const keys = type.kind === "object" ? [...type.attributes.keys()] : Object.keys(json);
  const entries = object(keys.map((key) => [key, fromStoredJson(own(json, key) ?? null, typeAt(type, key))] as const));
  return type.kind === "object" ? entries : convert(entries, type);
}
