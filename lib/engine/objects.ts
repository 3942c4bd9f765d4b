import type { Resource } from "@/lib/config/module";
import { recordKey, type StateRecord } from "@/lib/state/state";
import { withoutFlags } from "@/lib/values/flags";
import type { Value } from "@/lib/values/value";
import { type Connection, type Execution, schemaOf } from "./execution";
import { forProvider } from "./plan/diff";
import { decodeRecord, type FlaggedObject, shownId } from "./records";
import { siteOf } from "./walk/instance";
import type { Instance } from "./walk/purpose";

// The provider calls that look at an object and change nothing.

/** The object that a record describes, in the provider's present schema. */
export async function openRecord(
  execution: Execution,
  { provider }: Connection,
  record: StateRecord,
): Promise<FlaggedObject> {
  const schema = schemaOf(provider, record.address);
  const value = await execution.call({ key: recordKey(record) }, () => decodeRecord(provider, schema, record));
  return { value, private: record.private };
}

/** The object as it is now, or undefined if it is gone. */
export async function readObject(
  execution: Execution,
  connection: Connection,
  record: Pick<StateRecord, "address" | "deposed">,
  prior: FlaggedObject,
  block?: Resource,
): Promise<FlaggedObject | undefined> {
  const { provider } = connection;
  const site = { key: recordKey(record), block, values: [prior.value] };
  const found = await execution.call(site, (context) =>
    provider.read(record.address.type, forProvider(prior), context),
  );
  const schema = schemaOf(provider, record.address);
  return found && { ...found, value: execution.restoreFlags(connection, schema, found.value, prior.value) };
}

export async function planDelete(
  execution: Execution,
  { provider }: Connection,
  record: StateRecord,
  prior: FlaggedObject,
  block?: Resource,
): Promise<void> {
  if (!provider.planDelete) return;
  const site = { key: recordKey(record), block, values: [prior.value] };
  await execution.call(site, (context) => provider.planDelete!(record.address.type, forProvider(prior), context));
}

export function readData(execution: Execution, instance: Instance, config: Value): Promise<Value> {
  const { key, address, connection, schema } = instance;
  const step = { key, action: "read" } as const;
  async function read(): Promise<Value> {
    const site = { ...siteOf(instance, config), step };
    const found = await execution.call(site, (context) =>
      connection.provider.readData(address.type, withoutFlags(config), context),
    );
    return execution.restoreFlags(connection, schema, found, config);
  }
  return execution.perform(step, undefined, read, shownId);
}
