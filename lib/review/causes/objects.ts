import { remember } from "@/lib/collections/maps";
import { parseProviderAddress } from "@/lib/config/addresses/provider-source";
import { recordValue } from "@/lib/engine/inspect";
import type { Provider, ProviderFactory } from "@/lib/engine/provider";
import { own } from "@/lib/engine/schema/schema";
import type { Plan } from "@/lib/engine/types";
import { recordKey, type StateRecord } from "@/lib/state/state";
import { object, type Value } from "@/lib/values/value";

type Lookup = (key: string) => Value | undefined;

/** What a reference to an instance gave at the last apply, and what it gives in this plan. */
export type Objects = Readonly<{ stored: Lookup; planned: Lookup }>;

/** `stored` holds the records from before the plan. Only those of data sources that the plan read again are needed. */
export async function objectsOf(
  plan: Plan,
  stored: Iterable<StateRecord>,
  providers: ProviderFactory,
): Promise<Objects> {
  const legacy = new Map<string, Provider["legacyAttributes"]>();
  for (const address of new Set(plan.changes.map(({ provider }) => provider)))
    legacy.set(address, (await providers(parseProviderAddress(address).source)).legacyAttributes);

  async function results(records: Iterable<StateRecord>): Promise<Map<string, Value>> {
    const found = new Map<string, Value>();
    for (const record of records) {
      if (record.address.mode !== "data") continue;
      found.set(recordKey(record), await recordValue(providers, record));
    }
    return found;
  }
  const [oldResults, newResults] = [await results(stored), await results(plan.priorState.records.values())];
  const changes = new Map(plan.changes.map((change) => [recordKey(change), change]));
  const drift = new Map(plan.drift.map((change) => [recordKey(change), change]));

  function side(key: string, value: Value | undefined): Value | undefined {
    const change = changes.get(key);
    if (!change || value?.kind !== "object") return undefined;
    const { type } = change.address;
    const dropped = own(legacy.get(change.provider), type);
    if (!dropped) return value;
    return object([
      ...value.entries,
      ...Object.entries(dropped).map(([name, { read }]) => [name, read(value)] as const),
    ]);
  }
  const [before, after] = [new Map<string, Value | undefined>(), new Map<string, Value | undefined>()];
  const planned: Lookup = (key) =>
    remember(after, key, () => side(key, changes.get(key)?.after) ?? newResults.get(key));
  return {
    planned,
    stored: (key) =>
      remember(
        before,
        key,
        () => oldResults.get(key) ?? side(key, (drift.get(key) ?? changes.get(key))?.before) ?? planned(key),
      ),
  };
}
