import { ConversionError, convert } from "./convert";
import { type Num, formatNumber, isInfinite, parseNumber } from "./number";
import { compareStrings, unicodeEscape } from "./text";
import { type Type, t } from "./type";
import { type Value, bool, nullOf, number, object, string, tuple } from "./value";

/** A number that a double would not hold, or not print, as written. */
export class JsonNumber {
  constructor(readonly text: string) {}
}

export type JsonObject = { readonly [key: string]: Json | undefined };
export type Json = null | boolean | number | string | JsonNumber | readonly Json[] | JsonObject;

export const isJsonArray = (json: Json | undefined): json is readonly Json[] => Array.isArray(json);
export const isJsonObject = (json: Json | undefined): json is JsonObject =>
  typeof json === "object" && json !== null && !isJsonArray(json) && !(json instanceof JsonNumber);

const jsonNumber = (text: string): Json => (String(Number(text)) === text ? Number(text) : new JsonNumber(text));

/** Throws a SyntaxError, as `JSON.parse` does. */
export function parseJson(text: string): Json {
  const plain: Json = JSON.parse(text);
  if (!/(?:^|[:,[])\s*-?\d(?:[\d.]{15}|[\d.]*[eE])/.test(text)) return plain;
  // A reviver never sees a number's text, so each number passes through it as a marked string.
  const mark = crypto.randomUUID();
  const marked = text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|(-?\d[\d.eE+-]*)/g, (token, digits?: string) =>
    digits ? `"${mark}${digits}"` : token,
  );
  return JSON.parse(marked, (_, json: Json) =>
    typeof json === "string" && json.startsWith(mark) ? jsonNumber(json.slice(mark.length)) : json,
  );
}

/** Whether `JSON.stringify`, which is several times faster, would write the same as `write`. */
function isOrdinary(json: Json | undefined): boolean {
  if (typeof json !== "object" || json === null) return true;
  if (isJsonArray(json)) return json.every(isOrdinary);
  if (json instanceof JsonNumber) return false;
  for (const key in json) if (key < ":" || !isOrdinary(json[key])) return false;
  return true;
}

/** Escapes what Terraform's JSON escapes. */
export function stringifyJson(json: Json, indent = 0): string {
  const text = isOrdinary(json)
    ? JSON.stringify(json, null, indent)
    : write(json, indent > 0 ? "\n" : "", " ".repeat(indent));
  return text.replace(/[<>&\u2028\u2029]/g, unicodeEscape);
}

function write(json: Json, margin: string, step: string): string {
  if (typeof json !== "object" || json === null) return JSON.stringify(json);
  if (json instanceof JsonNumber) return json.text;
  const inner = margin + step;
  const enclose = (open: string, parts: readonly string[], close: string): string =>
    parts.length === 0 ? open + close : open + inner + parts.join(`,${inner}`) + margin + close;
  if (isJsonArray(json))
    return enclose(
      "[",
      json.map((item) => write(item, inner, step)),
      "]",
    );
  const keys = Object.keys(json).filter((key) => json[key] !== undefined);
  // JavaScript moves keys such as "10" to the front, in numeric order.
  if (/^\d/.test(keys[0])) keys.sort(compareStrings);
  return enclose(
    "{",
    keys.map((key) => `${JSON.stringify(key)}:${step && " "}${write(json[key]!, inner, step)}`),
    "}",
  );
}

function numberToJson(value: Num): Json {
  if (isInfinite(value)) throw new ConversionError("JSON cannot hold an infinite number");
  return jsonNumber(formatNumber(value));
}

/** Flags are dropped, and an unknown becomes null. */
export function toJson(value: Value): Json {
  if (value.kind === "number") return numberToJson(value.value);
  if ("value" in value) return value.value;
  if ("items" in value) return value.items.map(toJson);
  return "entries" in value
    ? Object.fromEntries(Array.from(value.entries, ([key, item]) => [key, toJson(item)]))
    : null;
}

const entriesOf = (json: JsonObject): [string, Json][] =>
  Object.entries(json).filter((entry): entry is [string, Json] => entry[1] !== undefined);

/** Attributes that the JSON lacks are null, and those that the type lacks are dropped. Throws a ConversionError. */
export const fromJson = (json: Json, type: Type): Value => convert(read(json, type), type);

function read(json: Json, type: Type): Value {
  if (json === null) return nullOf(type);
  if (typeof json === "string") return string(json);
  if (typeof json === "boolean") return bool(json);
  if (typeof json === "number") return number(json);
  if (json instanceof JsonNumber) return number(parseNumber(json.text)!);
  const element = "element" in type ? type.element : t.dynamic;
  if (isJsonArray(json)) {
    return tuple(json.map((item, index) => read(item, (type.kind === "tuple" && type.elements[index]) || element)));
  }
  if (type.kind !== "object") return object(entriesOf(json).map(([key, item]) => [key, read(item, element)] as const));
  const attribute = (name: string): Json => (Object.hasOwn(json, name) ? (json[name] ?? null) : null);
  return object(Array.from(type.attributes, ([name, inner]) => [name, read(attribute(name), inner)] as const));
}

/** A plan names the type of each block that is absent, once for every instance. */
const writtenTypes = new WeakMap<Type, Json>();

export function typeToJson(type: Type): Json {
  if ("element" in type) return [type.kind, typeToJson(type.element)];
  if (type.kind === "tuple") return ["tuple", type.elements.map(typeToJson)];
  if (type.kind !== "object") return type.kind;
  if (writtenTypes.has(type)) return writtenTypes.get(type)!;
  const names = [...type.attributes.keys()].sort(compareStrings);
  const attributes = Object.fromEntries(names.map((name) => [name, typeToJson(type.attributes.get(name)!)]));
  const json = ["object", attributes, ...(type.optional?.size ? [[...type.optional].sort(compareStrings)] : [])];
  writtenTypes.set(type, json);
  return json;
}

export function typeFromJson(json: Json): Type {
  if (json === "string" || json === "number" || json === "bool" || json === "dynamic") return t[json];
  const [kind, inner = null, optional] = isJsonArray(json) ? json : [];
  if (kind === "list" || kind === "set" || kind === "map") return { kind, element: typeFromJson(inner) };
  if (kind === "tuple" && isJsonArray(inner)) return t.tuple(inner.map(typeFromJson));
  if (kind !== "object" || !isJsonObject(inner)) throw new ConversionError("this JSON does not describe a type");
  const attributes = new Map(entriesOf(inner).map(([name, type]) => [name, typeFromJson(type)]));
  return isJsonArray(optional) ? { kind, attributes, optional: new Set(optional.map(String)) } : { kind, attributes };
}
