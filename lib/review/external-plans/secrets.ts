// A plan that was made elsewhere has only Terraform's flags, so there a secret that has lost its flag is found by its text.
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { isCredential } from "@/lib/secrets/matching";
import { allTexts, sensitiveTexts } from "@/lib/secrets/texts";
import { markSensitive, sensitivePaths } from "@/lib/values/flags";
import type { Json } from "@/lib/values/json";
import { children } from "@/lib/values/parts";
import { valueAt } from "@/lib/values/path";
import type { Value } from "@/lib/values/value";
import { expressionsIn } from "./declarations";
import type { ModuleJson, PlanJson } from "./plan-json";
import { readValue } from "./values";

/** A mock's credentials, such as "test", are words that a plan may well use for other things. */
const SHORTEST_CREDENTIAL = 8;

const textsIn = (json: Json | undefined): string[] => allTexts(readValue(json));

const LOGS = ["container_logs", "logs_list_string"];
const REPEATS = [
  ["tags", "tags_all"],
  ["labels", "effective_labels"],
  ["labels", "terraform_labels"],
];

/** Flags what Terraform leaves bare and a viewer must not see: a container's log, and an attribute that repeats another. */
export function withUnflaggedSecrets(type: string, resource: Value): Value {
  if (type.startsWith("docker_"))
    return markSensitive(
      resource,
      LOGS.map((name) => [name]),
    );
  const repeats = type === "terraform_data" ? [["input", "output"]] : REPEATS;
  const paths = repeats.flatMap(([original, copy]) => {
    const value = valueAt(resource, [original]);
    return value ? sensitivePaths(value).map((path) => [copy, ...path]) : [];
  });
  return markSensitive(resource, paths);
}

/** The string attributes at any depth that bear a flag of their own. One on all of a block may be for any part of it. */
function nestedSecrets(value: Value, isAttribute = false): string[] {
  if (value.kind === "string") return isAttribute ? sensitiveTexts(value) : [];
  return children(value).flatMap((child) => nestedSecrets(child, "entries" in value));
}

/** The secrets that others may repeat with no flag: a whole attribute, such as a random password, a log, and all that `input` holds. */
const secretAttributes = (resource: Value): string[] =>
  ("entries" in resource ? [...resource.entries] : []).flatMap(([name, value]) =>
    name === "input" || LOGS.includes(name) ? sensitiveTexts(value) : nestedSecrets(value, true),
  );

/** The constants that a module's sensitive variables get, from a default or from the caller. */
function declaredSecrets(
  { variables, module_calls = {} }: ModuleJson,
  given: Readonly<Record<string, Json>> = {},
): string[] {
  return [
    ...Object.entries(variables).flatMap(([name, variable]) =>
      variable.sensitive
        ? [variable.default, ...expressionsIn(given[name]).map(({ constant }) => constant)].flatMap(textsIn)
        : [],
    ),
    ...Object.values(module_calls).flatMap(({ module, expressions }) =>
      module ? declaredSecrets(module, expressions) : [],
    ),
  ];
}

const credentialsOf = ({ configuration }: PlanJson): ReturnType<typeof expressionsIn> =>
  Object.values(configuration?.provider_config ?? {})
    .flatMap(({ expressions }) => expressionsIn(expressions))
    .filter(({ name }) => isCredential(name));

export const isDeclaredSensitive = ({ configuration }: PlanJson, name: string): boolean =>
  configuration?.root_module?.variables[name]?.sensitive === true;

/** The texts to mask wherever they turn up, flagged or not. */
export function secretsOf(plan: PlanJson, objects: readonly Pick<ResourceChange, "before" | "after">[]): string[] {
  const root = plan.configuration?.root_module;
  const credentials = credentialsOf(plan);
  const variables = Object.entries(plan.variables);
  const signsIn = (name: string): boolean => credentials.some(({ references }) => references.includes(`var.${name}`));
  return [
    ...[
      ...credentials.map(({ constant }) => constant),
      ...variables.map(([name, { value }]) => (signsIn(name) ? value : null)),
    ]
      .flatMap(textsIn)
      .filter(({ length }) => length >= SHORTEST_CREDENTIAL),
    ...variables.flatMap(([name, { value }]) => (isDeclaredSensitive(plan, name) ? textsIn(value) : [])),
    ...(root ? declaredSecrets(root) : []),
    ...objects.flatMap(({ before, after }) => [before, after].flatMap(secretAttributes)),
  ];
}

function constantsOf({ resources, module_calls = {}, variables }: ModuleJson): Json[] {
  const calls = Object.values(module_calls);
  return [
    ...[...resources, ...calls]
      .flatMap(({ expressions }) => expressionsIn(expressions))
      .map(({ constant }) => constant),
    ...Object.values(variables).map((variable) => variable.default),
    ...calls.flatMap(({ module }) => (module ? constantsOf(module) : [])),
  ].filter((constant) => constant !== undefined);
}

/** The strings that the plan's author typed, as opposed to those that were worked out. */
export const writtenTexts = ({ configuration, variables }: PlanJson): Set<string> =>
  new Set(
    [
      ...(configuration?.root_module ? constantsOf(configuration.root_module) : []),
      ...Object.values(variables).map(({ value }) => value),
    ].flatMap(textsIn),
  );
