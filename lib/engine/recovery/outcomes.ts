import { type Connection, type Execution, schemaOf } from "@/lib/engine/execution";
import { openRecord, readObject } from "@/lib/engine/objects";
import { objectFields, revise } from "@/lib/engine/records";
import type { Diagnostic } from "@/lib/hcl/diagnostic";
import { recordKey, type StateRecord } from "@/lib/state/state";
import { isJsonObject } from "@/lib/values/json";
import type { Intent, Ledger } from "./ledger";

// Finding out what a call that failed, or was cut off, has left.

/** The note of a create whose provider could not find the object afterwards. */
export const UNTRACEABLE = "untraceable";

export const unrecorded = (key: string): Pick<Diagnostic, "summary" | "detail"> => ({
  summary: "Object may exist unrecorded",
  detail: `${key} was being created when its plugin was cut off, so it may exist unrecorded. Look for it, and import or delete it before it is created again.`,
});

/** An object whose making did not finish: it may lack anything but its id, so the next plan replaces it. */
export const unfinished = (planned: StateRecord, id: string): StateRecord => ({
  ...planned,
  attributes: { ...(isJsonObject(planned.attributes) && planned.attributes), id },
  tainted: true,
});

/** Makes the record say what is there now. */
export async function reread(
  execution: Execution,
  ledger: Ledger,
  connection: Connection,
  record: StateRecord,
): Promise<void> {
  const found = await readObject(execution, connection, record, await openRecord(execution, connection, record));
  if (found) ledger.put(revise(record, objectFields(schemaOf(connection.provider, record.address), found)));
  else ledger.remove(recordKey(record));
}

/** The id of the object that an interrupted create made, if there is one. */
export async function findCreated(
  execution: Execution,
  { provider }: Connection,
  { record, note }: Intent,
): Promise<string | undefined> {
  if (note === undefined) return undefined;
  return execution.call({ key: recordKey(record) }, async (context) =>
    provider.settle?.(record.address.type, note, context),
  );
}
