import type { ResourceChange } from "@/lib/engine/changes";
import { secretAttributes, secretsIn } from "@/lib/review/redact";
import type { Json } from "@/lib/values/json";
import { expressionsIn } from "./declarations";
import type { ModuleJson, PlanJson } from "./plan-json";
import { readValue } from "./values";

/** A plan does not say which of a provider's arguments are secret, so their names must. */
export const isCredential = (name: string): boolean =>
  /(^|_)(password|passphrase|secret|token|credentials?|(secret|private|access|api|client|account)_?key(_file)?)$/i.test(
    name,
  );

/** A mock's credentials, such as "test", are words that a plan may well use for other things. */
const SHORTEST_CREDENTIAL = 8;

const textsIn = (json: Json | undefined): string[] => secretsIn(readValue(json), true);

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
export function secretsOf(
  plan: PlanJson,
  objects: readonly Pick<ResourceChange, "address" | "before" | "after">[],
): string[] {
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
    ...objects.flatMap(({ address, before, after }) =>
      [before, after].flatMap((side) => secretAttributes(address.type, side)),
    ),
  ];
}
