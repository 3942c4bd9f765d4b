import type { Connection } from "@/lib/engine/execution";
import { openRecord } from "@/lib/engine/objects";
import { forProvider } from "@/lib/engine/plan/diff";
import type { Change } from "@/lib/engine/provider";
import { recordedId } from "@/lib/engine/records";
import type { Intent } from "@/lib/engine/recovery/ledger";
import { findCreated, unfinished } from "@/lib/engine/recovery/outcomes";
import { recordKey, type StateRecord } from "@/lib/state/state";
import type { Changing } from "./applying";

/** The creates at this key that dead applies left open. */
export const earlierCreates = ({ earlier }: Changing, key: string): Intent[] =>
  earlier.filter(({ action, record }) => action === "create" && recordKey(record) === key);

/**
 * Puts the object with this id on record, and gives its delete, if it is an attempt at the very instance that is being
 * created: the tainted one that the plan replaces, one that a dead apply had deposed, or one that a dead apply's call made late.
 */
export async function recordLeftover(
  applying: Changing,
  connection: Connection,
  key: string,
  id: string,
): Promise<{ record: StateRecord; change: Change } | undefined> {
  const { execution, ledger } = applying;
  let record = [...ledger.records.values()].find(
    (held) => (held.tainted || held.deposed) && recordedId(held) === id && recordKey({ address: held.address }) === key,
  );
  // An object that is made whole may hold data, and the create takes it over.
  if (record?.deposed && connection.provider.isMadeWhole?.(record.address.type)) return undefined;
  for (const intent of earlierCreates(applying, key)) {
    const { type } = intent.record.address;
    if (connection.provider.isMadeWhole?.(type) || ledger.holds(type, id)) continue;
    if ((await findCreated(execution, connection, intent)) === id)
      record = { ...unfinished(intent.record, id), deposed: intent.id.slice(0, 8) };
  }
  if (!record) return undefined;
  ledger.put(record);
  const prior = forProvider(await openRecord(execution, connection, record));
  return { record, change: { type: record.address.type, prior } };
}
