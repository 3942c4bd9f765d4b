import { z } from "zod";
import type { Action } from "@/lib/engine/plan/changes";
import type { Json } from "@/lib/values/json";

// The parts of `terraform show -json PLAN` that a review reads. Terraform leaves out whatever is empty.

const json = z.custom<Json>().default(null);
const listOf = <Item extends z.ZodType>(item: Item) =>
  z
    .array(item)
    .nullish()
    .transform((items) => items ?? []);
const byName = <Item extends z.ZodType>(item: Item) => z.record(z.string(), item).default({});

export const ACTIONS: Readonly<Record<string, Action>> = {
  "no-op": "no-op",
  create: "create",
  read: "read",
  update: "update",
  delete: "delete",
  forget: "forget",
  "delete create": "delete-create",
  "create delete": "create-delete",
  "create forget": "create",
  "forget create": "create",
};

const change = z.object({
  actions: z.array(z.string()).transform((words) => words.join(" ")),
  before: json,
  after: json,
  after_unknown: json,
  before_sensitive: json,
  after_sensitive: json,
  replace_paths: listOf(z.array(z.union([z.string(), z.number()]))),
  importing: z.object({ id: z.string().default("an object by its identity") }).optional(),
});

const resourceChange = z.object({
  address: z.string(),
  previous_address: z.string().optional(),
  mode: z.string(),
  provider_name: z.string(),
  deposed: z.string().optional(),
  action_reason: z.string().optional(),
  change,
});

const stateModule = z.object({
  resources: listOf(
    z.object({
      address: z.string(),
      mode: z.string(),
      values: json,
      sensitive_values: json,
      depends_on: listOf(z.string()),
    }),
  ),
  get child_modules() {
    return z.array(stateModule).optional();
  },
});

const repeatable = {
  expressions: byName(json),
  count_expression: json,
  for_each_expression: json,
  depends_on: listOf(z.string()),
};

const moduleCall = z.object({
  ...repeatable,
  get module() {
    return configurationModule.optional();
  },
});

const configurationModule = z.object({
  resources: listOf(
    z.object({ ...repeatable, address: z.string(), mode: z.string(), provider_config_key: z.string().default("") }),
  ),
  variables: byName(z.object({ default: json, sensitive: z.boolean().default(false) })),
  outputs: byName(z.object({ expression: json, depends_on: listOf(z.string()) })),
  get module_calls() {
    return z.record(z.string(), moduleCall).optional();
  },
});

const checked = z.object({ to_display: z.string() });

export const planJsonSchema = z.object({
  terraform_version: z.string().regex(/^\d[\w.+-]{0,40}$/),
  timestamp: z.iso.datetime({ offset: true }).optional(),
  errored: z.boolean().default(false),
  complete: z.boolean().optional(),
  applyable: z.boolean().optional(),
  variables: byName(z.object({ value: json })),
  resource_changes: listOf(resourceChange),
  resource_drift: listOf(resourceChange),
  output_changes: byName(change),
  deferred_changes: listOf(z.object({ resource_change: z.object({ address: z.string() }) })),
  action_invocations: listOf(z.object({ address: z.string() })),
  checks: listOf(
    z.object({
      address: checked.extend({ kind: z.string() }),
      instances: listOf(
        z.object({ address: checked, status: z.string(), problems: listOf(z.object({ message: z.string() })) }),
      ),
    }),
  ),
  prior_state: z.object({ values: z.object({ root_module: stateModule.optional() }).optional() }).optional(),
  configuration: z
    .object({
      provider_config: byName(z.object({ alias: z.string().optional(), expressions: byName(json) })),
      root_module: configurationModule.optional(),
    })
    .optional(),
});

export type PlanJson = z.output<typeof planJsonSchema>;
export type ChangeJson = z.output<typeof change>;
export type ResourceChangeJson = z.output<typeof resourceChange>;
export type ModuleJson = z.output<typeof configurationModule>;
type StateModule = z.output<typeof stateModule>;

const resourcesIn = ({ resources, child_modules = [] }: StateModule): StateModule["resources"] => [
  ...resources,
  ...child_modules.flatMap(resourcesIn),
];

/** OpenTofu also lists ephemeral resources, which a plan only opens. */
export const isKept = ({ mode }: Readonly<{ mode: string }>): boolean => mode === "managed" || mode === "data";

export function priorResources({ prior_state }: PlanJson): StateModule["resources"] {
  const root = prior_state?.values?.root_module;
  return root ? resourcesIn(root).filter(isKept) : [];
}

/** The format names no tool, but each has a registry of its own. */
export function toolOf({ resource_changes, complete, terraform_version }: PlanJson): string {
  const uses = (host: string): boolean => resource_changes.some(({ provider_name }) => provider_name.startsWith(host));
  const isTerraform = complete !== undefined || uses("registry.terraform.io/");
  const tool = uses("registry.opentofu.org/") ? "OpenTofu" : isTerraform ? "Terraform" : "Terraform or OpenTofu";
  return `${tool} ${terraform_version}`;
}
