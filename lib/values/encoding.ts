import { withDeclaredFlags, withFlags } from "./flags";
import { isJsonArray, isJsonObject, type Json, type JsonObject, typeFromJson, typeToJson } from "./json";
import { formatNumber, parseNumber } from "./number";
import { set } from "./set";
import { bool, list, map, type Mapping, nullOf, number, object, string, tuple, unknown, type Value } from "./value";

const FLAGS = ["concealed", "ephemeral", "sensitive"] as const;

/** Strings, bools, small integers and objects stand for themselves; the rest is an array that starts with a tag. */
export function encodeValue(value: Value): Json {
  const content = encodeContent(value);
  return FLAGS.reduce((inner, flag) => (value[flag] ? [flag, inner] : inner), content);
}

const encodeEntries = ({ entries }: Mapping): Json =>
  Object.fromEntries(Array.from(entries, ([key, item]) => [key, encodeValue(item)]));

function encodeContent(value: Value): Json {
  const element = "element" in value.type ? typeToJson(value.type.element) : null;
  switch (value.kind) {
    case "string":
    case "bool":
      return value.value;
    case "number":
      return typeof value.value === "number" && Number.isFinite(value.value)
        ? value.value
        : ["number", formatNumber(value.value)];
    case "null":
    case "unknown":
      return [value.kind, typeToJson(value.type)];
    case "object":
      return encodeEntries(value);
    case "map":
      return ["map", encodeEntries(value), element];
    case "tuple":
      return ["tuple", value.items.map(encodeValue)];
    default:
      return [value.kind, value.items.map(encodeValue), element];
  }
}

const decodeEntries = (json: JsonObject): [string, Value][] =>
  Object.entries(json).map(([key, item]) => [key, decodeValue(item ?? null)]);

export function decodeValue(json: Json): Value {
  if (typeof json === "string") return string(json);
  if (typeof json === "boolean") return bool(json);
  if (typeof json === "number") return number(json);
  if (isJsonObject(json)) return object(decodeEntries(json));
  const [tag, content, element] = isJsonArray(json) ? json : [];
  if (tag === "sensitive" || tag === "ephemeral") return withDeclaredFlags(decodeValue(content), { [tag]: true });
  if (tag === "concealed") return withFlags(decodeValue(content), { concealed: true });
  if (tag === "null") return nullOf(typeFromJson(content));
  if (tag === "unknown") return unknown(typeFromJson(content));
  if (tag === "number") return number(parseNumber(String(content))!);
  if (tag === "map" && isJsonObject(content)) return map(typeFromJson(element), decodeEntries(content));
  if (!isJsonArray(content)) throw new Error("This is not an encoded value.");
  const items = content.map(decodeValue);
  return tag === "tuple" ? tuple(items) : (tag === "set" ? set : list)(typeFromJson(element), items);
}
