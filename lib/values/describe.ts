import { SECRET_TEXT, ownFlags } from "./flags";
import { formatNumber } from "./number";
import { compareStrings, quote } from "./text";
import { type ObjectType, type Type, isPrimitive } from "./type";
import type { Value } from "./value";

/** For a sentence: "list of string". */
export const typeName = (type: Type): string =>
  "element" in type ? `${type.kind} of ${typeName(type.element)}` : type.kind;

const sortedAttributes = (type: ObjectType): [string, Type][] =>
  [...type.attributes].sort(([a], [b]) => compareStrings(a, b));

/** As written in a variable's `type`. */
export function typeExpression(type: Type): string {
  if ("element" in type) return `${type.kind}(${typeExpression(type.element)})`;
  if (type.kind === "tuple") return `tuple([${type.elements.map(typeExpression).join(", ")}])`;
  if (type.kind !== "object") return type.kind === "dynamic" ? "any" : type.kind;
  const attributes = sortedAttributes(type).map(([name, inner]) => {
    const written = typeExpression(inner);
    return `${name} = ${type.optional?.has(name) ? `optional(${written})` : written}`;
  });
  return attributes.length === 0 ? "object({})" : `object({ ${attributes.join(", ")} })`;
}

function bracketed(open: string, lines: readonly string[], close: string, indent: string, step: string): string {
  if (lines.length === 0) return open + close;
  return `${open}\n${lines.map((line) => `${indent}${step}${line}\n`).join("")}${indent}${close}`;
}

/** As the console's `type` function prints it. */
export function showType(type: Type, indent = ""): string {
  const step = "    ";
  const line = (inner: Type): string => `${showType(inner, indent + step)},`;
  if ("element" in type) {
    const { element } = type;
    const isLong = element.kind === "object" || element.kind === "tuple";
    return isLong
      ? bracketed(`${type.kind}(`, [line(element)], ")", indent, step)
      : `${type.kind}(${showType(element, indent)})`;
  }
  if (type.kind === "tuple") return bracketed("tuple([", type.elements.map(line), "])", indent, step);
  if (type.kind !== "object") return type.kind;
  const lines = sortedAttributes(type).map(([name, inner]) => `${name}: ${line(inner)}`);
  return bracketed("object({", lines, "})", indent, step);
}

/** As `console` and `output` print it. */
export const showValue = (value: Value): string => show(value, "");

function show(value: Value, indent: string): string {
  if (value.kind === "unknown") return "(known after apply)";
  const flags = ownFlags(value);
  if (flags.sensitive) return SECRET_TEXT;
  if (flags.ephemeral) return "(ephemeral value)";
  if (value.kind === "null") return showNull(value.type);
  if (value.kind === "string") return showString(value.value, indent);
  if (value.kind === "number") return formatNumber(value.value);
  if (value.kind === "bool") return String(value.value);
  const step = "  ";
  const inner = indent + step;
  const lines =
    "items" in value
      ? value.items.map((item) => `${show(item, inner)},`)
      : Array.from(value.entries, ([key, item]) => `${showString(key, inner)} = ${show(item, inner)}`);
  const [open, close] = "items" in value ? "[]" : "{}";
  const content = bracketed(open, lines, close, indent, step);
  return "element" in value.type ? `to${value.kind}(${content})` : content;
}

function showNull(type: Type): string {
  if (isPrimitive(type)) return `to${type.kind}(null)`;
  if ("element" in type) return `to${type.kind}(null) /* of ${typeName(type.element)} */`;
  return type.kind === "dynamic" ? "null" : `null /* ${type.kind} */`;
}

function showString(text: string, indent: string): string {
  if (!text.includes("\n")) return quote(text);
  const lines = text.split("\n");
  const taken = new Set(lines.map((line) => line.trim()));
  let marker = "EOT";
  while (taken.has(marker)) marker += "_";
  return [`${indent ? "<<-" : "<<"}${marker}`, ...lines, marker].join(`\n${indent}`);
}
