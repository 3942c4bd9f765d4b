import type { Expression } from "@/lib/hcl/ast";
import { DiagnosticError } from "@/lib/hcl/diagnostic";
import { parseJsonFile } from "@/lib/hcl/json";
import { parseExpression, parseFile } from "@/lib/hcl/parser";
import { positionAt } from "@/lib/hcl/source";
import type { VariableType } from "@/lib/review/variables";
import { refuse } from "@/lib/server/errors";

// These functions only parse. Evaluating a user's text is the worker's job, under its limits.

export type TypedText = Readonly<{ name: string; type: VariableType; text: string }>;

function parsed<Result>(what: string, parse: () => Result, { quoting }: Readonly<{ quoting: boolean }>): Result {
  try {
    return parse();
  } catch (error) {
    if (!(error instanceof DiagnosticError)) throw error;
    const [{ summary, detail, span }] = error.diagnostics;
    const line = span ? positionAt(span.file, span.start).line : 1;
    return refuse("invalid", `${what} has an error on line ${line}: ${summary}. ${quoting ? detail : ""}`.trim());
  }
}

export function checkVariableText({ name, type, text }: TypedText, sensitive: boolean): void {
  if (type === "bool" && !/^(true|false)$/.test(text.trim()))
    refuse("invalid", `${name} is a bool, so it must be true or false.`);
  if (type === "number" && !/^-?\d+(\.\d+)?(e[+-]?\d+)?$/i.test(text.trim()))
    refuse("invalid", `${name} is a number, so write it as 8080 or 0.5 is written.`);
  if (type === "expression")
    parsed(`The value of ${name}`, () => parseExpression({ name, text }), { quoting: !sensitive });
}

function typedText(name: string, value: Expression, isJson: boolean): TypedText {
  const { file, start, end } = value.span;
  const written = file.text.slice(start, end);
  if (value.kind === "literal" && typeof value.value === "string") return { name, type: "string", text: value.value };
  if (value.kind === "literal" && typeof value.value === "boolean") return { name, type: "bool", text: written };
  if (value.kind === "number" || (value.kind === "unary" && value.operand.kind === "number"))
    return { name, type: "number", text: written };
  // JSON is HCL too, once its strings cannot be taken for templates.
  return {
    name,
    type: "expression",
    text: isJson
      ? written
          .replace(/([$%])\{/g, "$1$1{")
          .replace(/\\(.)/g, (escape, character) => (character === "/" ? "/" : escape))
      : written,
  };
}

/** The variables of a `.tfvars` or `.tfvars.json` file. */
export function readTfvars(text: string, sensitive: boolean): TypedText[] {
  const file = { name: "tfvars", text: text.trimEnd().replace(/^\uFEFF/, "") };
  const options = { quoting: !sensitive };
  if (file.text.trimStart().startsWith("{")) {
    const json = parsed("The file", () => parseJsonFile(file, { templates: false }), options);
    return json.kind === "object"
      ? json.entries.map(({ key, value }) => typedText(key.kind === "literal" ? String(key.value) : "", value, true))
      : [];
  }
  const { attributes, blocks } = parsed("The file", () => parseFile(file), options);
  if (blocks.length > 0)
    refuse("invalid", `The file has a ${blocks[0].type} block. A .tfvars file has only lines such as NAME = VALUE.`);
  return Array.from(attributes.values(), ({ name, value }) => typedText(name, value, false));
}
