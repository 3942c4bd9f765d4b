import type { Expression } from "@/lib/hcl/ast";
import { DiagnosticError } from "@/lib/hcl/diagnostic";
import { parseJsonFile } from "@/lib/hcl/json";
import { layOut } from "@/lib/hcl/layout";
import { isName } from "@/lib/hcl/lexer";
import { LimitError } from "@/lib/hcl/limits";
import { parseFile } from "@/lib/hcl/parser";
import { positionAt } from "@/lib/hcl/source";
import { evaluateConstant } from "@/lib/language/evaluate";
import { isNotNull, refined } from "@/lib/language/unknowns";
import { isKnown } from "@/lib/values/compare";
import { stringifyJson, toJson } from "@/lib/values/json";
import { formatNumber, isInfinite } from "@/lib/values/number";
import { someValue } from "@/lib/values/parts";
import { quote, unicodeEscape } from "@/lib/values/text";
import { sameType, t } from "@/lib/values/type";
import { list, object, string, tuple, unknown, type Value } from "@/lib/values/value";
import { failFunction, failQuoting, fn, orFail } from "./define";
import { library } from "./libraries";
import { anything, mapping } from "./parameters";
import { decodeYaml } from "./yaml/decode";
import { encodeYaml } from "./yaml/encode";

export function jsonText(value: Value): string {
  if (someValue(value, (inner) => inner.kind === "number" && isInfinite(inner.value)))
    failFunction("JSON has no infinity");
  return stringifyJson(toJson(value));
}

function encodeJson(value: Value): Value | string {
  if (isKnown(value)) return jsonText(value);
  const openers: Partial<Record<string, string>> = {
    string: '"',
    object: "{",
    map: "{",
    list: "[",
    set: "[",
    tuple: "[",
  };
  return refined(t.string, { notNull: true, prefix: isNotNull(value) ? openers[value.type.kind] : undefined });
}

/** Turns a problem in a text that a function reads into a failure of that function. */
export function reading<T>(read: () => T, argument?: number): T {
  try {
    return read();
  } catch (problem) {
    if (!(problem instanceof DiagnosticError)) throw problem;
    const [{ span, summary, detail }] = problem.diagnostics;
    if (problem instanceof LimitError) throw new LimitError([{ severity: "error", summary, detail }]);
    const place = span && `${span.file.name} line ${positionAt(span.file, span.start).line}: `;
    failQuoting(`${place ?? ""}${summary}: ${detail.replace(/\.$/, "")}`, argument);
  }
}

function decodeJson(node: Expression): Value {
  if (node.kind === "tuple") return tuple(node.items.map(decodeJson));
  if (node.kind !== "object") return evaluateConstant(node);
  const entries = new Map<string, Value>();
  for (const entry of node.entries) {
    const key = entry.key.kind === "literal" ? String(entry.key.value) : "";
    const value = decodeJson(entry.value);
    if (!sameType((entries.get(key) ?? value).type, value.type)) failQuoting(`the key ${quote(key)} appears twice`);
    entries.set(key, value);
  }
  return object(entries);
}

function decodeCsv(text: string): Value {
  const [header, ...rows] = orFail(() =>
    library("csv-parse/sync").parse(text.replace(/\r(\n|$)/g, "\n"), {
      skip_empty_lines: true,
      record_delimiter: "\n",
    }),
  );
  if (!header) failFunction("there is no header line");
  if (new Set(header).size < header.length) failFunction("two columns have the same name");
  const record = (row: readonly string[]): Value =>
    object(row.map((field, column) => [header[column], string(field)] as const));
  return list(record(header).type, rows.map(record));
}

function hclString(text: string): string {
  const escape = (found: string): string => {
    if (found.endsWith("{")) return found[0] + found;
    return /["\\\n\r\t]/.test(found) ? quote(found).slice(1, -1) : unicodeEscape(found);
  };
  return `"${text.replace(/[$%]\{|["\\]|[^\p{L}\p{M}\p{N}\p{P}\p{S} ]/gu, escape)}"`;
}

const hclEntries = (entries: ReadonlyMap<string, Value>): string =>
  Array.from(entries, ([key, item]) => `${isName(key) ? key : hclString(key)} = ${hclText(item)}\n`).join("");

function hclText(value: Value): string {
  if (value.kind === "string") return hclString(value.value);
  if (value.kind === "number") return formatNumber(value.value);
  if (value.kind === "bool") return String(value.value);
  if ("items" in value) return `[${value.items.map(hclText).join(", ")}]`;
  if (!("entries" in value)) return "null";
  return value.entries.size === 0 ? "{}" : `{\n${hclEntries(value.entries)}}`;
}

export const documentFunctions = {
  jsonencode: fn({ val: anything }, t.string, ({ val }) => encodeJson(val), { unknowns: "any" }),
  jsondecode: fn({ str: t.string }, t.dynamic, ({ str }) =>
    decodeJson(reading(() => parseJsonFile({ name: "JSON", text: str }, { templates: false }))),
  ),
  yamlencode: fn(
    { value: anything },
    t.string,
    ({ value }) => (isKnown(value) ? encodeYaml(value) : unknown(t.string)),
    { unknowns: "any" },
  ),
  yamldecode: fn({ src: t.string }, t.dynamic, ({ src }) => decodeYaml(src)),
  csvdecode: fn({ str: t.string }, t.dynamic, ({ str }) => decodeCsv(str)),
  "provider::terraform::encode_expr": fn({ value: t.dynamic }, t.string, ({ value }) =>
    layOut({ name: "", text: hclText(value) }).trimEnd(),
  ),
  "provider::terraform::encode_tfvars": fn({ value: mapping("call") }, t.string, ({ value: { entries } }) =>
    [...entries.keys()].every(isName)
      ? layOut({ name: "", text: hclEntries(entries) })
      : failFunction("a key is not a valid variable name"),
  ),
  "provider::terraform::decode_tfvars": fn({ src: t.string }, t.dynamic, ({ src }) =>
    reading(() => {
      const { attributes, blocks } = parseFile({ name: "tfvars", text: src });
      if (blocks.length > 0) failFunction("variable definitions cannot hold blocks");
      return object(Array.from(attributes, ([name, { value }]) => [name, evaluateConstant(value)] as const));
    }),
  ),
};
