import { type Changing, putCreated } from "@/lib/engine/apply/applying";
import { applyChange } from "@/lib/engine/apply/change";
import { deleteRecord } from "@/lib/engine/apply/delete";
import { schemaOf } from "@/lib/engine/execution";
import { forProvider } from "@/lib/engine/plan/diff";
import type { ApplyContext, Stored } from "@/lib/engine/provider";
import { objectFields, recordedId, shownId } from "@/lib/engine/records";
import { findCreated, reread, unfinished } from "@/lib/engine/recovery/outcomes";
import { isReadOnly, own } from "@/lib/engine/schema/schema";
import { fail } from "@/lib/hcl/diagnostic";
import { recordKey } from "@/lib/state/state";
import { mapChildren } from "@/lib/values/parts";
import { unknown } from "@/lib/values/value";
import type { ReleaseNotes, Reversal } from "./notes";
import { type Held, hold } from "./objects";

/** Has the provider make an object what its record says. False if the object is gone. */
export async function restoreObject(
  changing: Changing,
  { record, connection, object }: Held,
  shouldRun: boolean,
  releaseSlot = (): void => {},
): Promise<boolean> {
  const change = { type: record.address.type, prior: forProvider(object), planned: forProvider(object) };
  let isThere = false;
  async function restore(context: ApplyContext): Promise<Stored> {
    isThere = await connection.provider.release!.restore(change.type, change.prior, shouldRun, context);
    return change.prior;
  }
  const site = { key: recordKey(record), values: [object.value] };
  await applyChange(changing, {
    connection,
    site,
    change,
    releaseSlot,
    record: () => record,
    instead: restore,
    finish() {},
  });
  return isThere;
}

/** Creates an object from its record, and gives its new id. */
async function remake(
  changing: Changing,
  held: Held,
  imageId: string | undefined,
  releaseSlot: () => void,
): Promise<string | undefined> {
  const { execution, ledger } = changing;
  const { record, connection, object } = held;
  const schema = schemaOf(connection.provider, record.address);
  const isReported = (name: string): boolean => {
    const attribute = own(schema.attributes, name);
    return name === "id" || (attribute !== undefined && isReadOnly(attribute));
  };
  const planned = mapChildren(object.value, (value, name) => (isReported(String(name)) ? unknown(value.type) : value));
  const key = recordKey(record);
  ledger.remove(key);
  await applyChange(changing, {
    connection,
    releaseSlot,
    imageId,
    site: { key, values: [object.value] },
    change: { type: record.address.type, planned: forProvider({ ...object, value: planned }) },
    record: () => record,
    finish(result, isNew) {
      const value = execution.restoreFlags(connection, schema, result!.value, object.value);
      const made = { ...record, ...objectFields(schema, { ...result, value }) };
      if (isNew) putCreated(changing, made);
      else ledger.put(made);
    },
  });
  return recordedId(ledger.records.get(key)!);
}

/** Deletes what an earlier try at the undo left of an object that it was making again, such as a half-filled volume. */
export async function discardUnfinished(changing: Changing, notes: ReleaseNotes, old: Held): Promise<void> {
  const { execution, ledger } = changing;
  const key = recordKey(old.record);
  if (!notes.get(`remaking ${key}`)) return;
  // A create whose answer was lost in an outage is on no record yet.
  for (const intent of [...ledger.intents.values()]) {
    if (intent.action !== "create" || recordKey(intent.record) !== key || ledger.records.has(key)) continue;
    const id = await findCreated(execution, old.connection, intent);
    if (id === undefined) continue;
    ledger.put(unfinished(old.record, id));
    ledger.close(intent);
  }
  const left = ledger.records.get(key);
  if (left) await deleteRecord(changing, await hold(execution, old.connection, left), { key, action: "remove" });
  notes.noteRemaking(key, false);
}

/**
 * Brings back an old object, whose record is at its own key again. One that is gone is made from that record, unless it
 * needs the data of `lacking`, which could not be put back.
 */
export async function bringBack(
  changing: Changing,
  notes: ReleaseNotes,
  { key, was, imageId }: Reversal,
  held: Held,
  lacking?: string,
): Promise<void> {
  const { execution, ledger } = changing;
  const { record, connection, object } = held;
  const shouldRun = was === "well" || was === "failing";
  async function run(releaseSlot: () => void): Promise<void> {
    if (await restoreObject(changing, held, shouldRun, releaseSlot)) {
      // Only a provider that keeps intents has objects that report anything of their own, such as an address.
      if (connection.provider.settle) await reread(execution, ledger, connection, record);
    } else if (was === "stopped" || record.deposed) ledger.remove(key);
    else if (lacking) {
      ledger.remove(key);
      fail(undefined, "Not made again without its data", `${key} needs ${lacking}, which could not be put back.`);
    } else {
      notes.noteRemaking(key, true);
      notes.noteRemade(key, recordedId(record), await remake(changing, held, imageId, releaseSlot));
    }
    if (shouldRun) notes.set(`up ${key}`, new Date().toISOString());
  }
  // An object whose turn never came needs no step of its own, though a neighbour may have cut it off.
  if (!notes.get(`touched ${key}`)) return run(() => {});
  await execution.perform({ key, action: "restore" }, shownId(object.value), run, () => undefined);
}
