import { isDeepStrictEqual } from "node:util";
import { unicodeEscape } from "@/lib/values/text";
import { type Field, type Fields, isBlock } from "./fields";

/** HCL that is written as it is. */
export class Code {
  constructor(readonly text: string) {}
}

const ESCAPES: Readonly<Record<string, string>> = { "\n": "\\n", "\r": "\\r", "\t": "\\t", '"': '\\"', "\\": "\\\\" };

export function literal(value: unknown): string {
  if (value instanceof Code) return value.text;
  if (typeof value === "string") {
    const escaped = value.replace(/["\\\p{Cc}]/gu, (character) => ESCAPES[character] ?? unicodeEscape(character));
    return `"${escaped.replace(/([$%])\{/g, "$1$1{")}"`;
  }
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (typeof value !== "object" || value === null) return String(value);
  return `{\n${Object.entries(value)
    .map(([key, item]) => `${literal(key)} = ${literal(item)}\n`)
    .join("")}}`;
}

export const isZero = (value: unknown): boolean =>
  !value || (typeof value === "object" && Object.keys(value).length === 0);

function goesWithoutSaying(field: Field, value: unknown): boolean {
  if (isBlock(field) || field.required) return value === undefined;
  if (!field.optional || value === undefined) return true;
  if (field.default === undefined) return isZero(value);
  return isDeepStrictEqual(value, field.default) || !!field.equivalent?.(value as never, field.default as never);
}

/** A block that gives these attributes, less those that are computed or have their default, and ends in `meta`. It needs formatting. */
export function writeBlock(header: string, fields: Fields, attributes: object, meta: readonly string[] = []): string {
  const [lines, blocks]: string[][] = [[], []];
  for (const [name, field] of Object.entries(fields)) {
    const value: unknown = Reflect.get(attributes, name);
    if (goesWithoutSaying(field, value)) continue;
    if (!isBlock(field)) lines.push(`${name} = ${literal(value)}\n`);
    else for (const inner of [value].flat()) blocks.push(`\n${writeBlock(name, field.fields, inner as object)}`);
  }
  return `${header} {\n${[...lines, ...blocks, ...meta.map((text) => `\n${text}\n`)].join("").trimStart()}}\n`;
}

export const importBlock = (address: string, id: string): string =>
  `import {\nto = ${address}\nid = ${literal(id)}\n}\n`;
