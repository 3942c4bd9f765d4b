import { terraformVersion } from "@/lib/cli/terraform/release";
import { inspectRecords, providerName, sortedRecords } from "@/lib/cli/terraform/resources";
import { formatAddress, formatModule, type InstanceAddress, type ModuleStep } from "@/lib/config/addresses/address";
import type { CheckResult, State, StateRecord } from "@/lib/state/state";
import { type Json, type JsonObject, toJson } from "@/lib/values/json";
import { byName, outputJson, sensitiveMask, unlessEmpty } from "./values";

export const identityJson = ({ address, provider }: Pick<StateRecord, "address" | "provider">): JsonObject => ({
  address: formatAddress(address),
  mode: address.mode,
  type: address.type,
  name: address.name,
  index: address.key,
  provider_name: providerName(provider),
});

type ModuleJson = { resources?: Json[]; address?: string; child_modules?: ModuleJson[] };

/** Nests resources under their modules, and gives the root. */
export function moduleTree(resources: readonly (readonly [InstanceAddress, Json])[]): ModuleJson {
  const modules = new Map<string, ModuleJson>([["", {}]]);
  function moduleAt(steps: readonly ModuleStep[]): ModuleJson {
    const address = formatModule(steps);
    if (!modules.has(address)) {
      const module = { resources: undefined, address };
      (moduleAt(steps.slice(0, -1)).child_modules ??= []).push(module);
      modules.set(address, module);
    }
    return modules.get(address)!;
  }
  for (const [address, json] of resources) (moduleAt(address.module).resources ??= []).push(json);
  return modules.get("")!;
}

function checkAddress({ kind, address }: CheckResult): JsonObject {
  const [, module, rest] = /^((?:module\.[^.]+\.)*)(.*)$/.exec(address)!;
  const [name, type, prefix] = rest.split(".").reverse();
  const resource = kind === "resource" && { mode: prefix ? "data" : "managed", type };
  return {
    kind: kind === "output" ? "output_value" : kind,
    module: module.slice(0, -1) || undefined,
    name,
    to_display: address,
    ...resource,
  };
}

function checkInstanceAddress(address: string): JsonObject {
  const module = /^(?:module\.[^.[]+(?:\[(?:\d+|"(?:\\.|[^"\\])*")\])?\.)*/.exec(address)![0];
  const key = /\[(.*)\]$/s.exec(address.slice(module.length))?.[1];
  return { instance_key: key && JSON.parse(key), module: module.slice(0, -1) || undefined, to_display: address };
}

export const checksJson = (checks: readonly CheckResult[] = []): Json | undefined =>
  unlessEmpty(
    checks.map((check) => ({
      address: checkAddress(check),
      status: check.status,
      instances: unlessEmpty(
        check.objects.map(({ address, status, messages }) => ({
          address: checkInstanceAddress(address),
          status,
          problems: unlessEmpty(messages.map((message) => ({ message }))),
        })),
      ),
    })),
  );

export async function stateJson(state: State | undefined): Promise<JsonObject> {
  if (!state || state.records.size + state.outputs.size === 0) return { format_version: "1.0" };
  const resources = (await inspectRecords(sortedRecords(state))).map(({ record, value, schema }) => {
    const json = {
      ...identityJson(record),
      schema_version: schema.version ?? 0,
      values: toJson(value),
      sensitive_values: sensitiveMask(value),
      depends_on: unlessEmpty(record.dependencies),
      tainted: record.tainted || undefined,
      deposed_key: record.deposed,
    };
    return [record.address, json] as const;
  });
  return {
    format_version: "1.0",
    terraform_version: terraformVersion,
    values: { outputs: unlessEmpty(byName(state.outputs, outputJson)), root_module: moduleTree(resources) },
    checks: checksJson(state.checks),
  };
}
