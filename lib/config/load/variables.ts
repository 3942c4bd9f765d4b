import { conform } from "@/lib/config/blocks/variable";
import type { Configuration, Variable } from "@/lib/config/module";
import { Report } from "@/lib/config/report";
import type { Expression } from "@/lib/hcl/ast";
import { type Diagnostic, DiagnosticError, fail } from "@/lib/hcl/diagnostic";
import { parseExpression } from "@/lib/hcl/parser";
import type { Span } from "@/lib/hcl/source";
import { didYouMean } from "@/lib/hcl/suggest";
import { evaluateConstant } from "@/lib/language/evaluate";
import type { Files } from "@/lib/language/files";
import { withDeclaredFlags } from "@/lib/values/flags";
import { string, type Value } from "@/lib/values/value";
import { parseSource, readSource } from "./folder";

/** `source` says where the input came from: a file's path, say. `text` is read as `-var` reads it. */
export type VariableInput = Readonly<
  { name: string; origin: "environment" | "file" | "flag"; source: string } & (
    { text: string; sensitive?: boolean } | { value: Value; span?: Span }
  )
>;

const ONLY_CONSTANTS =
  'A value here is text in double quotes, a number, true, false, a list or a map, such as ["a"] or { a = "b" }. It cannot refer to anything or call a function.';

/** The evaluator's own details quote what was written, such as a password that lacks its quotes. */
function constantValue(written: Expression): Value {
  try {
    return evaluateConstant(written);
  } catch (thrown) {
    if (!(thrown instanceof DiagnosticError)) throw thrown;
    throw new DiagnosticError(thrown.diagnostics.map((diagnostic) => ({ ...diagnostic, detail: ONLY_CONSTANTS })));
  }
}

export function readVariableFile(files: Files, path: string): VariableInput[] {
  const { attributes, blocks } = parseSource(readSource(files, path, "Failed to read variables file"));
  const report = new Report();
  for (const { type, header } of blocks) {
    const summary = type === "variable" ? "Variable declaration in .tfvars file" : `Unexpected "${type}" block`;
    report.error(header, summary, "This file only gives values, as NAME = VALUE. Blocks belong in a .tf file.");
  }
  const inputs = [...attributes.values()].flatMap(({ name, value: written }): VariableInput[] => {
    const value = report.attempt(() => constantValue(written));
    return value ? [{ name, origin: "file", source: path, value, span: written.span }] : [];
  });
  report.throwErrors();
  return inputs;
}

export function missingVariables({ root }: Configuration, inputs: readonly VariableInput[]): Variable[] {
  const given = new Set(inputs.map(({ name }) => name));
  return [...root.variables.values()].filter((variable) => !variable.default && !given.has(variable.name));
}

/** What a variable holds, given the value from outside, if there is one. */
export function variableValue(variable: Variable, given: Value | undefined, span: Span): Value {
  const { name, nullable, sensitive, ephemeral } = variable;
  const blame = { span, summary: "Invalid value for input variable", subject: `The value of var.${name}`, sensitive };
  const converted = given && conform(given, variable, blame);
  const value = converted && (nullable || converted.kind !== "null") ? converted : variable.default;
  if (!value)
    fail(span, "Required variable not set", `var.${name} has nullable = false and no default. Give it a value.`);
  return withDeclaredFlags(value, { sensitive, ephemeral });
}

function inputValue(variable: Variable, input: VariableInput): Value {
  if ("value" in input) return input.value;
  const parse = (): Value =>
    constantValue(parseExpression({ name: `<value for var.${input.name}>`, text: input.text }));
  if (!variable.parsesText) return withDeclaredFlags(string(input.text), input);
  if (!variable.sensitive && !input.sensitive) return parse();
  // A syntax error would show the text.
  const value = new Report().attempt(parse);
  const detail = `The sensitive value of var.${input.name} is not an expression such as ["a"] or { a = "b" }.`;
  return value ? withDeclaredFlags(value, input) : fail(variable.span, "Invalid value for input variable", detail);
}

/**
 * Later inputs win. `spans` has the place of each value that a file gives, unless it is a secret.
 * `conceal` flags a given value before its conversion, whose errors may quote it.
 */
export function resolveVariables(
  configuration: Configuration,
  inputs: readonly VariableInput[],
  conceal: (variable: Variable, given: Value) => Value = (_, given) => given,
): { values: Map<string, Value>; spans: Map<string, Span>; warnings: Diagnostic[] } {
  const { variables } = configuration.root;
  const report = new Report();
  for (const { name, origin, source } of inputs.filter(({ name }) => !variables.has(name))) {
    const detail = `${source} sets "${name}", and the root module has no such variable.${didYouMean(name, variables.keys())}`;
    if (origin === "flag") report.error(undefined, "Value for undeclared variable", detail, "undeclared-variable");
    if (origin === "file") report.warn(undefined, "Value for undeclared variable", detail, "undeclared-variable");
  }
  for (const { name, span } of missingVariables(configuration, inputs)) {
    report.error(span, "No value for required variable", `"${name}" has no default. Give it a value.`);
  }
  report.throwErrors();

  const latest = new Map(inputs.map((input) => [input.name, input]));
  const values = new Map<string, Value>();
  const spans = new Map<string, Span>();
  for (const [name, variable] of variables) {
    const input = latest.get(name);
    if (input && "span" in input && input.span && !variable.sensitive) spans.set(name, input.span);
    if (input && variable.deprecated)
      report.warn(variable.span, "Deprecated variable got a value", variable.deprecated);
    const span = spans.get(name) ?? variable.span;
    report.attempt(() =>
      values.set(name, variableValue(variable, input && conceal(variable, inputValue(variable, input)), span)),
    );
  }
  report.throwErrors();
  return { values, spans, warnings: report.diagnostics };
}
