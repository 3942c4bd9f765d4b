import { formatNumber } from "@/lib/values/number";
import { children } from "@/lib/values/parts";
import { unicodeEscape } from "@/lib/values/text";
import type { Value } from "@/lib/values/value";

// Written by hand, as the text ends up in plans and must be Terraform's to the byte.

const LINE_WIDTH = 80;
const LONGEST_SIMPLE_KEY = 128;
const UNPRINTABLE = /[^\n -~\x85\xa0-\ud7ff\ue000-\ufefe\uff00-\ufffd]/u;
const ESCAPED = new RegExp(`["\\\\\\n\\x85\\u2028\\u2029]|${UNPRINTABLE.source}`, "gu");
const shortEscapes = new Map(
  Array.from('\0\x07\b\t\n\v\f\r\x1b"\\\x85\u2028\u2029', (character, at) => [character, '0abtnvfre"\\NLP'[at]]),
);

export function encodeYaml(value: Value): string {
  const text = node(value, 0, 0);
  const isOpenEnded = !("items" in value || "entries" in value || value.kind === "string");
  return isOpenEnded ? `${text}...\n` : text;
}

/** Whole lines. The first goes on at `column`; the items of a collection start at `indent`. */
function node(value: Value, indent: number, column: number): string {
  const margin = " ".repeat(indent);
  if (value.kind === "string") return text(value.value, Math.max(indent, 2), column);
  if ("items" in value)
    return value.items.map((item) => `- ${node(item, indent + 2, indent + 2)}`).join(margin) || "[]\n";
  if ("entries" in value)
    return Array.from(value.entries, ([key, item]) => entry(key, item, indent)).join(margin) || "{}\n";
  if (value.kind !== "number") return value.kind === "bool" ? `${value.value}\n` : "null\n";
  return `${formatNumber(value.value)}\n`;
}

function entry(key: string, value: Value, indent: number): string {
  const inner = indent + 2;
  if (Buffer.byteLength(key) > LONGEST_SIMPLE_KEY || /[\r\n\x85\u2028\u2029]/.test(key)) {
    return `? ${text(key, inner, inner)}${" ".repeat(indent)}: ${node(value, inner, inner)}`;
  }
  const label = `"${escaped(key)}":`;
  if (children(value).length === 0) return `${label} ${node(value, inner, indent + [...label].length + 1)}`;
  const start = "items" in value ? indent : inner;
  return `${label}\n${" ".repeat(start)}${node(value, start, start)}`;
}

const escaped = (content: string): string =>
  content.replace(ESCAPED, (character) => {
    const code = unicodeEscape(character).replace("u00", "x");
    return `\\${shortEscapes.get(character) ?? code[1] + code.slice(2).toUpperCase()}`;
  });

function text(content: string, indent: number, column: number): string {
  const margin = " ".repeat(indent);
  if (content.includes("\n") && !UNPRINTABLE.test(content) && !/ (\n|$)/.test(content)) {
    const ending = !content.endsWith("\n") ? "-" : /(^|\n)\n$/.test(content) ? "+" : "";
    const lines = content.replace(/\n$/, "").split("\n");
    return `|${/^[ \n]/.test(content) ? "2" : ""}${ending}\n${lines.map((line) => `${line && margin + line}\n`).join("")}`;
  }
  // A quoted string folds at the first space past the width.
  const words = escaped(content).split(" ");
  let result = `"${words[0]}`;
  let width = column + [...result].length;
  for (let at = 1; at < words.length; at++) {
    const folds = width > LINE_WIDTH && words[at - 1] !== "" && (words[at] !== "" || at < words.length - 1);
    const piece = folds ? `${margin}${words[at] || "\\"}` : ` ${words[at]}`;
    result += folds ? `\n${piece}` : piece;
    width = (folds ? 0 : width) + [...piece].length;
  }
  return `${result}"\n`;
}
