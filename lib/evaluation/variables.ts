import { secretPartsOf } from "@/lib/config/graph/passed-on";
import { autoVariableFiles } from "@/lib/config/load/file-kinds";
import {
  missingVariables,
  readVariableFile,
  resolveVariables,
  type VariableInput,
  variableValue,
} from "@/lib/config/load/variables";
import type { Configuration, Variable } from "@/lib/config/module";
import { Report } from "@/lib/config/report";
import { type Diagnostic, DiagnosticError, fail, warning } from "@/lib/hcl/diagnostic";
import { parseExpression } from "@/lib/hcl/parser";
import type { RunVariable } from "@/lib/jobs/inputs";
import type { Job } from "@/lib/jobs/job";
import { evaluateConstant } from "@/lib/language/evaluate";
import type { Files } from "@/lib/language/files";
import { listed } from "@/lib/review/findings/detector";
import { originInSet, PROMOTED, type VariableType, type VariableView } from "@/lib/review/variables";
import type { Redactor } from "@/lib/secrets/redact";
import { expressionText } from "@/lib/secrets/redacted";
import { sameValue } from "@/lib/values/compare";
import { typeExpression } from "@/lib/values/describe";
import { conceal, containsConcealed, containsSensitive, markAt, sensitive } from "@/lib/values/flags";
import { string, type Value } from "@/lib/values/value";

/** Terraform passes over an undeclared variable from the environment, which suits values that outlive one upload. */
function inputOf({ name, type, text }: RunVariable, origin: VariableInput["origin"], source: string): VariableInput {
  if (!type) return { name, origin, source, text };
  if (type === "string") return { name, origin, source, value: string(text) };
  try {
    return { name, origin, source, value: evaluateConstant(parseExpression({ name, text })) };
  } catch (error) {
    if (!(error instanceof DiagnosticError)) throw error;
    // The parser's detail can quote the text, which may be a secret.
    const expected =
      type === "expression"
        ? `an HCL value such as ["a", "b"] or { name = "a" } (${error.diagnostics[0].summary})`
        : `a ${type}`;
    return fail(
      undefined,
      "Invalid value for input variable",
      `The value of ${name} from ${source} is not ${expected}.`,
    );
  }
}

type Source = Readonly<{ /** A file has none. */ variable?: string; read(): VariableInput[] }>;

/** Lowest first. Each input's `source` says where it came from. */
export function variableSources(job: Job, files: Files): Source[] {
  const given = (variable: RunVariable, origin: VariableInput["origin"], source: string): Source => ({
    variable: variable.name,
    read: () => [inputOf(variable, origin, source)],
  });
  return [
    ...[...autoVariableFiles(files), ...job.varFiles].map((path) => ({
      read: () => readVariableFile(files, path).map((input) => ({ ...input, source: path })),
    })),
    ...job.workspaceVariables.map((variable) =>
      given(variable, "environment", variable.set ? originInSet(variable.set) : "the workspace"),
    ),
    ...job.variables.map((variable) =>
      variable.fromRun
        ? given(variable, "environment", `run ${variable.fromRun}`)
        : variable.isPromoted
          ? given(variable, "environment", PROMOTED)
          : given(variable, "flag", "this run"),
    ),
  ];
}

export const variableInputs = (job: Job, files: Files): VariableInput[] =>
  variableSources(job, files).flatMap(({ read }) => read());

const isSecret = (job: Job, { name, sensitive, ephemeral }: Variable): boolean =>
  sensitive ||
  ephemeral ||
  job.sensitiveNames.includes(name) ||
  job.workspaceVariables.some((variable) => variable.name === name && variable.sensitive);

export const isPassedOn = (configuration: Configuration, name: string): boolean =>
  secretPartsOf(configuration, configuration.root.directory, name).length > 0;

function flagged(job: Job, configuration: Configuration, variable: Variable, value: Value): Value {
  if (isSecret(job, variable)) return sensitive(value);
  const parts = secretPartsOf(configuration, configuration.root.directory, variable.name);
  // Once the module has gone, nothing says which parts it took.
  return parts.length === 0 && job.concealedNames.includes(variable.name)
    ? conceal(value)
    : markAt(value, parts, conceal);
}

export const concealVariables = (
  job: Job,
  configuration: Configuration,
  values: ReadonlyMap<string, Value>,
): Map<string, Value> =>
  new Map(
    Array.from(values, ([name, value]) => [
      name,
      flagged(job, configuration, configuration.root.variables.get(name)!, value),
    ]),
  );

/** The file whose value a variable does not take. For a secret it is named even if the values are the same. */
function overriddenFile(
  job: Job,
  variable: Variable,
  inputs: readonly VariableInput[],
  value?: Value,
): string | undefined {
  const own = inputs.filter(({ name }) => name === variable.name);
  const filed = own.findLast(({ origin }) => origin === "file");
  if (!filed || filed === own.at(-1)) return undefined;
  if (!value || containsConcealed(value) || isSecret(job, variable) || !("value" in filed)) return filed.source;
  const lost = new Report().attempt(() => variableValue(variable, filed.value, variable.span));
  return lost && sameValue(lost, value) ? undefined : filed.source;
}

/** Whoever uploads a file expects its values, unless they gave another to this very run. */
function overrideWarnings(
  job: Job,
  variables: Iterable<Variable>,
  inputs: readonly VariableInput[],
  values: Resolved["values"],
): Diagnostic[] {
  const winners = new Map(inputs.map((input) => [input.name, input]));
  const lines = [...variables].flatMap((variable) => {
    const winner = winners.get(variable.name);
    if (winner?.origin !== "environment" || winner.source === PROMOTED) return [];
    const file = overriddenFile(job, variable, inputs, values.get(variable.name));
    return file ? [`${variable.name} comes from ${winner.source}, not from ${file}.`] : [];
  });
  const wayOut =
    "To use a file's value, delete the workspace's or the set's variable, or reset an earlier run's in New run.";
  return lines.length > 0 ? [warning(undefined, "A variable file is overridden", [...lines, wayOut].join("\n"))] : [];
}

type Resolved = ReturnType<typeof resolveVariables>;

/** With `partial`, variables that have no value yet are left out instead of being errors. `only` is for one of them, likewise. */
export function resolve(
  job: Job,
  configuration: Configuration,
  inputs: readonly VariableInput[],
  { only, partial = only !== undefined }: Readonly<{ only?: string; partial?: boolean }> = {},
): Resolved {
  const declared = configuration.root.variables;
  const variables = new Map(only === undefined ? declared : declared.has(only) ? [[only, declared.get(only)!]] : []);
  const narrowed = { ...configuration, root: { ...configuration.root, variables } };
  if (partial) for (const { name } of missingVariables(narrowed, inputs)) variables.delete(name);
  const { values, spans, warnings } = resolveVariables(narrowed, inputs, (variable, given) =>
    flagged(job, configuration, variable, given),
  );
  // A default has not been flagged yet.
  const concealed = concealVariables(job, configuration, values);
  return {
    values: concealed,
    spans,
    warnings: [...warnings, ...overrideWarnings(job, variables.values(), inputs, concealed)],
  };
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
    const maskedByFiles = isPassedOn(configuration, name);
    const masked = secret || maskedByFiles || job.concealedNames.includes(name);
    const stored = job.workspaceVariables.filter((one) => one.name === name).reverse();
    const losers = [
      ...stored.map(({ set }) => (set ? originInSet(set) : "the workspace")).filter((one) => one !== origins.get(name)),
      ...[overriddenFile(job, variable, inputs, value) ?? []].flat(),
    ];
    const shown = value && !masked && value.kind !== "null" ? redact.value(value) : undefined;
    return {
      name,
      description,
      constraint: typeExpression(variable.type),
      type: typeOf(variable, value?.kind === "null" ? undefined : value),
      sensitive: secret,
      masked,
      ...(maskedByFiles && { maskedByFiles }),
      origin: origins.get(name) ?? (variable.default && "its default"),
      overrides: listed(losers) || undefined,
      text: shown && (shown.kind === "string" ? shown.text : expressionText(shown, "")),
    };
  });
}
