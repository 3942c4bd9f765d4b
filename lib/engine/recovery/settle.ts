import { setTimeout as sleep } from "node:timers/promises";
import type { Environment } from "@/lib/engine/environment";
import { type Connection, Execution, schemaOf } from "@/lib/engine/execution";
import { openRecord, readObject } from "@/lib/engine/objects";
import { objectFields, recordedId, revise } from "@/lib/engine/records";
import { type Diagnostic, DiagnosticError } from "@/lib/hcl/diagnostic";
import { encodeRecord } from "@/lib/state/encoding";
import { recordKey, type State, type StateRecord } from "@/lib/state/state";
import { decodeValue } from "@/lib/values/encoding";
import { isJsonObject } from "@/lib/values/json";
import { type Intent, Ledger } from "./ledger";

/** A call goes on without its caller. This is how long after it began a patient `settle` waits to see its effect. */
const PATIENCE_MS = 5000;
/** After this long, a create that has made nothing never will. */
const EXPIRY_MS = 3600_000;

/** How long plans warn of a plugin's create that was cut off, unless its address is created or imported first. */
const REMINDER_MS = 7 * 24 * 3600_000;

/** The note of a create whose provider could not find the object afterwards. */
export const UNTRACEABLE = "untraceable";

export const unrecorded = (key: string): Pick<Diagnostic, "summary" | "detail"> => ({
  summary: "Object may exist unrecorded",
  detail: `${key} was being created when its plugin was cut off, so it may exist unrecorded. Look for it, and import or delete it before it is created again.`,
});

const ageOf = ({ at }: Intent): number => Math.abs(Date.now() - Date.parse(at));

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

async function settleIntent(execution: Execution, ledger: Ledger, intent: Intent, patience: number): Promise<void> {
  const { action, record, replaces, note } = intent;
  const current = ledger.records.get(recordKey(record));
  const isOvertaken =
    action === "create"
      ? note === undefined || (current && (replaces === undefined || recordedId(current) !== replaces))
      : !current || recordedId(current) !== recordedId(record);
  if (isOvertaken) return ledger.close(intent);

  if (note === UNTRACEABLE) {
    if (ageOf(intent) > REMINDER_MS) return ledger.close(intent);
    return execution.report.add([{ severity: "warning", ...unrecorded(recordKey(record)) }]);
  }
  const connection = await execution.connect(record.provider, decodeValue(intent.providerConfig));
  if (action === "create") {
    const id = await findCreated(execution, connection, intent);
    const { type } = record.address;
    const tainted = record.tainted || !connection.provider.isMadeWhole?.(type);
    if (id !== undefined && !ledger.holds(type, id)) ledger.putBeside({ ...unfinished(record, id), tainted });
    // The engine outside may yet finish the call, so an intent that matches nothing stays open.
    if (id !== undefined || ageOf(intent) > EXPIRY_MS) return ledger.close(intent);
  } else {
    await reread(execution, ledger, connection, current!);
    if (action === "update" || ageOf(intent) >= patience) return ledger.close(intent);
  }
  if (ageOf(intent) >= patience) return;
  await sleep(200);
  return settleIntent(execution, ledger, intent, patience);
}

const isSame = (a: StateRecord, b: StateRecord | undefined): boolean =>
  a === b || (b !== undefined && encodeRecord(a) === encodeRecord(b));

/**
 * Replays a dead apply's journal over the state that it started from, and asks the providers what became of the calls
 * in flight. Keep `openEntries`, and pass them again before the next plan, and to its apply.
 */
export async function settle(
  environment: Environment,
  { state, entries, isPatient }: Readonly<{ state: State; entries: readonly string[]; isPatient?: boolean }>,
): Promise<{ state: State; openEntries: string[]; diagnostics: Diagnostic[] }> {
  const execution = new Execution(environment);
  const ledger = Ledger.replaying(state.records, entries);
  for (const intent of [...ledger.intents.values()]) {
    await settleIntent(execution, ledger, intent, isPatient ? PATIENCE_MS : 0).catch((thrown) => {
      if (!(thrown instanceof DiagnosticError)) throw thrown;
      const detail = `An earlier apply was cut off at ${recordKey(intent.record)}, and it cannot be looked at now. ${thrown.message}`;
      execution.report.warn(undefined, "Interrupted change not yet settled", detail);
    });
  }
  const { records } = ledger;
  const isUnchanged =
    records.size === state.records.size &&
    [...records].every(([key, record]) => isSame(record, state.records.get(key)));
  return {
    state: isUnchanged ? state : { ...state, records, serial: state.serial + 1 },
    openEntries: ledger.openEntries(),
    diagnostics: execution.report.diagnostics,
  };
}

/** If the state holds all that a journal did, the entries that are left to settle. */
export function stillOpen(state: State, entries: readonly string[]): string[] | undefined {
  const ledger = Ledger.replaying(state.records, entries);
  const isHeld = ([key, record]: [string, StateRecord]): boolean => {
    const stored = state.records.get(key);
    return stored !== undefined && recordedId(stored) === recordedId(record) && stored.tainted === record.tainted;
  };
  return ledger.records.size === state.records.size && [...ledger.records].every(isHeld)
    ? ledger.openEntries()
    : undefined;
}
