import { compareAddresses } from "@/lib/config/addresses/address";
import { parseProviderAddress } from "@/lib/config/addresses/provider-source";
import { recordValue } from "@/lib/engine/inspect";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import type { ResourceSchema } from "@/lib/engine/schema/schema";
import type { State, StateRecord } from "@/lib/state/state";
import type { Value } from "@/lib/values/value";
import { providers } from "./folder/environment";

type Provided = Pick<StateRecord, "address" | "provider">;
export type SchemaOf = (resource: Provided) => ResourceSchema;

/** `registry.terraform.io/hashicorp/null` from `module.a.provider["registry.terraform.io/hashicorp/null"].alias`. */
export const providerName = (provider: string): string => provider.split('"')[1];

export async function loadSchemas(resources: Iterable<Provided>): Promise<SchemaOf> {
  const schemas = new Map();
  for (const { provider } of resources) {
    if (schemas.has(provider)) continue;
    schemas.set(provider, (await providers(parseProviderAddress(provider).source)).schema);
  }
  return ({ provider, address }) =>
    schemas.get(provider)[address.mode === "data" ? "dataSources" : "resources"][address.type];
}

export const sortedRecords = (state: State): StateRecord[] =>
  [...state.records.values()].sort((one, other) => compareAddresses(one.address, other.address));

/** A record with its attributes typed and flagged. */
export type Inspected = Readonly<{ record: StateRecord; value: Value; schema: ResourceSchema }>;

export async function inspectRecords(records: readonly StateRecord[]): Promise<Inspected[]> {
  const values = await Promise.all(records.map((record) => recordValue(providers, record)));
  const schemaOf = await loadSchemas(records);
  return records.map((record, at) => ({ record, value: values[at], schema: schemaOf(record) }));
}

export type Tally = Record<"add" | "change" | "remove" | "import", number>;

export function tally(changes: readonly ResourceChange[]): Tally {
  const count = (test: (change: ResourceChange) => boolean): number =>
    changes.filter((change) => change.address.mode === "managed" && test(change)).length;
  return {
    add: count(({ action }) => action.includes("create")),
    change: count(({ action }) => action === "update"),
    remove: count(({ action }) => action.includes("delete")),
    import: count(({ importId }) => importId !== undefined),
  };
}

export const planSummary = (counts: Tally): string =>
  `Plan: ${counts.import ? `${counts.import} to import, ` : ""}${counts.add} to add, ${counts.change} to change, ${counts.remove} to destroy.`;

export function applySummary(counts: Tally, isDestroy: boolean): string {
  if (isDestroy) return `Destroy complete! Resources: ${counts.remove} destroyed.`;
  const imported = counts.import ? `${counts.import} imported, ` : "";
  return `Apply complete! Resources: ${imported}${counts.add} added, ${counts.change} changed, ${counts.remove} destroyed.`;
}

/** Whether a plan has anything to say about a change. A data source that goes away is not worth a word. */
export const isNotable = ({ action, address, previousAddress, importId }: ResourceChange): boolean =>
  action === "no-op"
    ? Boolean(previousAddress) || importId !== undefined
    : !(address.mode === "data" && action === "delete");
