import { terraformVersion } from "@/lib/cli/terraform/release";
import { loadSchemas } from "@/lib/cli/terraform/resources";
import { formatAddress, formatModule } from "@/lib/config/addresses/address";
import type { Configuration } from "@/lib/config/module";
import type { Action, OutputChange, ResourceChange } from "@/lib/engine/plan/changes";
import type { Plan } from "@/lib/engine/types";
import { isKnown } from "@/lib/values/compare";
import { containsSensitive } from "@/lib/values/flags";
import { isJsonObject, type JsonObject, toJson } from "@/lib/values/json";
import { configurationJson } from "./configuration";
import { checksJson, identityJson, moduleTree, stateJson } from "./state";
import { byName, knownPart, outputJson, sensitiveMask, unknownMask, unlessEmpty } from "./values";

const actionsOf = (action: Action): string[] => (action === "no-op" ? [action] : action.split("-"));

function changeJson(change: ResourceChange): JsonObject {
  const { address, previousAddress, before, after, importId } = change;
  return {
    address: formatAddress(address),
    previous_address: previousAddress && formatAddress(previousAddress),
    module_address: formatModule(address.module) || undefined,
    ...identityJson(change),
    deposed: change.deposed,
    change: {
      actions: actionsOf(change.action),
      before: toJson(before),
      after: knownPart(after),
      after_unknown: isKnown(after) ? {} : unknownMask(after),
      before_sensitive: sensitiveMask(before),
      after_sensitive: sensitiveMask(after),
      replace_paths: unlessEmpty(change.replacePaths),
      importing: importId === undefined ? undefined : { id: importId },
    },
    action_reason: change.reason,
  };
}

function outputChangeJson({ action, before, after }: OutputChange): JsonObject {
  const isSecret = containsSensitive(before) || containsSensitive(after);
  return {
    actions: [action],
    before: toJson(before),
    after: knownPart(after),
    after_unknown: !isKnown(after) && unknownMask(after),
    before_sensitive: isSecret,
    after_sensitive: isSecret,
  };
}

export async function planJson(plan: Plan, configuration: Configuration): Promise<JsonObject> {
  const changes = plan.changes.filter(({ address, action }) => address.mode === "managed" || action === "read");
  const schemaOf = await loadSchemas(changes);
  const remaining = changes
    .filter(({ action }) => action !== "delete")
    .map((change) => {
      const known = knownPart(change.after);
      const hasValues = isJsonObject(known) && Object.values(known).some((json) => json !== undefined);
      const values = { values: hasValues ? known : undefined, sensitive_values: sensitiveMask(change.after) };
      return [
        change.address,
        { ...identityJson(change), schema_version: schemaOf(change).version ?? 0, ...values },
      ] as const;
    });
  const outputs = plan.outputs.map((output) => [output.name, output] as const);
  const priorState = await stateJson({ ...plan.priorState, checks: undefined });
  return {
    format_version: "1.2",
    terraform_version: terraformVersion,
    variables: unlessEmpty(byName(plan.variables, (value) => ({ value: toJson(value) }))),
    planned_values: {
      outputs: unlessEmpty(
        byName(
          outputs.filter(([, { action }]) => action !== "delete"),
          ({ after }) => outputJson(after),
        ),
      ),
      root_module: moduleTree(remaining),
    },
    resource_drift: unlessEmpty(plan.drift.map(changeJson)),
    resource_changes: unlessEmpty(changes.map(changeJson)),
    output_changes: unlessEmpty(byName(outputs, outputChangeJson)),
    prior_state: priorState.values && priorState,
    configuration: await configurationJson(configuration),
    relevant_attributes: unlessEmpty(
      plan.relevantAttributes.map(({ block, path }) => ({ resource: block, attribute: path })),
    ),
    checks: checksJson(plan.checks),
    timestamp: plan.timestamp,
    applyable: plan.applyable,
    complete: plan.options.targets.length + plan.options.excludes.length === 0,
    errored: false,
  };
}
