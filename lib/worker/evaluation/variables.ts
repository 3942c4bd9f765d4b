import type { Configuration, Variable } from "@/lib/config/module";
import {
  autoVariableFiles,
  missingVariables,
  readVariableFile,
  resolveVariables,
  type VariableInput,
} from "@/lib/config/variables";
import { DiagnosticError, fail } from "@/lib/hcl/diagnostic";
import { parseExpression } from "@/lib/hcl/parser";
import { evaluateConstant } from "@/lib/language/evaluate";
import type { Files } from "@/lib/language/files";
import type { Redactor } from "@/lib/review/redact";
import { expressionText, SECRET_TEXT } from "@/lib/review/redacted";
import type { VariableType, VariableView } from "@/lib/review/variables";
import type { RunVariable } from "@/lib/server/runs/inputs";
import { typeExpression } from "@/lib/values/describe";
import { containsSensitive, sensitive } from "@/lib/values/flags";
import { string, type Value } from "@/lib/values/value";
import type { Job } from "./job";

/** Terraform passes over an undeclared variable from the environment, which suits values that outlive one upload. */
function inputOf({ name, type, text }: RunVariable, origin: VariableInput["origin"], source: string): VariableInput {
  if (!type) return { name, origin, source, text };
  if (type === "string") return { name, origin, source, value: string(text) };
  try {
    return { name, origin, source, value: evaluateConstant(parseExpression({ name, text })) };
  } catch (error) {
    if (!(error instanceof DiagnosticError)) throw error;
    // The parser's detail can quote the text, which may be a secret.
    const expected = type === "expression" ? 'an HCL value such as ["a", "b"] or { name = "a" }' : `a ${type}`;
    return fail(
      undefined,
      "Invalid value for input variable",
      `The value of ${name} from ${source} is not ${expected} (${error.diagnostics[0].summary}).`,
    );
  }
}

/** Lowest first. Each one's `source` says where it came from. */
export function variableInputs(job: Job, files: Files): VariableInput[] {
  return [
    ...[...autoVariableFiles(files), ...job.varFiles].flatMap((path) =>
      readVariableFile(files, path).map((input) => ({ ...input, source: path })),
    ),
    ...job.workspaceVariables.map((variable) => inputOf(variable, "environment", "the workspace")),
    ...job.variables.map((variable) =>
      variable.fromRun
        ? inputOf(variable, "environment", `run ${variable.fromRun}`)
        : inputOf(variable, "flag", "this run"),
    ),
  ];
}

const isSecret = (job: Job, { name, sensitive, ephemeral }: Variable): boolean =>
  sensitive ||
  ephemeral ||
  job.sensitiveNames.includes(name) ||
  job.workspaceVariables.some((variable) => variable.name === name && variable.sensitive);

type Resolved = ReturnType<typeof resolveVariables>;

/** With `partial`, variables that have no value yet are left out instead of being errors. */
export function resolve(
  job: Job,
  configuration: Configuration,
  inputs: readonly VariableInput[],
  { partial = false } = {},
): Resolved {
  const missing = new Set(partial ? missingVariables(configuration, inputs).map(({ name }) => name) : []);
  const variables = new Map([...configuration.root.variables].filter(([name]) => !missing.has(name)));
  const { values, ...rest } = resolveVariables(
    { ...configuration, root: { ...configuration.root, variables } },
    inputs,
  );
  const flagged = Array.from(variables, ([name, variable]): [string, Value] => {
    const value = values.get(name) as Value;
    return [name, isSecret(job, variable) ? sensitive(value) : value];
  });
  return { ...rest, values: new Map(flagged) };
}

function typeOf({ type, parsesText }: Variable, value: Value | undefined): VariableType {
  const kind = type.kind === "dynamic" ? (value?.type.kind ?? (parsesText ? "dynamic" : "string")) : type.kind;
  return kind === "string" || kind === "number" || kind === "bool" ? kind : "expression";
}

export function viewVariables(
  job: Job,
  configuration: Configuration,
  inputs: readonly VariableInput[],
  values: Resolved["values"],
  redact: Redactor,
): VariableView[] {
  const origins = new Map(inputs.map(({ name, source }) => [name, source]));
  return Array.from(configuration.root.variables.values(), (variable) => {
    const { name, description } = variable;
    const value = values.get(name);
    const secret = isSecret(job, variable) || (value !== undefined && containsSensitive(value));
    const shown = value && !secret && value.kind !== "null" ? redact.value(value) : undefined;
    const text = shown && (shown.kind === "string" ? shown.text : expressionText(shown, ""));
    const masked = secret || !!text?.includes(SECRET_TEXT);
    return {
      name,
      description,
      constraint: typeExpression(variable.type),
      type: typeOf(variable, value?.kind === "null" ? undefined : value),
      sensitive: secret,
      masked,
      origin: origins.get(name) ?? (variable.default && "its default"),
      text: masked ? undefined : text,
    };
  });
}
