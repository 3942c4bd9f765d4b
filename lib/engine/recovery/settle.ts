import { setTimeout as sleep } from "node:timers/promises";
import type { Environment } from "@/lib/engine/environment";
import { Execution } from "@/lib/engine/execution";
import { recordedId } from "@/lib/engine/records";
import { type Instruction, type Recovered, recoverRelease } from "@/lib/engine/release/recover";
import type { Journal } from "@/lib/engine/types";
import { DiagnosticError } from "@/lib/hcl/diagnostic";
import { isSameRecord } from "@/lib/state/encoding";
import { recordKey, type State, type StateRecord } from "@/lib/state/state";
import { decodeValue } from "@/lib/values/encoding";
import { type Intent, Ledger } from "./ledger";
import { findCreated, reread, unfinished, unrecorded, UNTRACEABLE } from "./outcomes";

/** A call goes on without its caller. This is how long after it began a patient `settle` waits to see its effect. */
const PATIENCE_MS = 5000;
/** After this long, a create that has made nothing never will. */
const EXPIRY_MS = 3600_000;

/** How long plans warn of a plugin's create that was cut off, unless its address is created or imported first. */
const REMINDER_MS = 7 * 24 * 3600_000;

const ageOf = ({ at }: Intent): number => Math.abs(Date.now() - Date.parse(at));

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

type Unsettled = Readonly<{
  state: State;
  entries: readonly string[];
  isPatient?: boolean;
  /**
   * Where to go on with the entries, if they are those of an apply that may have to be undone or finished. Without it
   * nothing outside is changed, so a plan may settle with no lock.
   */
  journal?: Journal;
  asked?: Instruction;
}>;

/**
 * Replays a dead apply's journal over the state that it started from, and asks the providers what became of the calls
 * in flight. Keep `openEntries`, and pass them again before the next plan, and to its apply.
 */
export async function settle(
  environment: Environment,
  { state, entries, isPatient, journal, asked }: Unsettled,
): Promise<Omit<Recovered, "results"> & Readonly<{ state: State; openEntries: string[] }>> {
  const execution = new Execution(environment);
  const ledger = Ledger.replaying(state.records, entries, journal);
  for (const intent of [...ledger.intents.values()]) {
    await settleIntent(execution, ledger, intent, isPatient ? PATIENCE_MS : 0).catch((thrown) => {
      if (!(thrown instanceof DiagnosticError)) throw thrown;
      const detail = `An earlier apply was cut off at ${recordKey(intent.record)}, and it cannot be looked at now. ${thrown.message}`;
      execution.report.warn(undefined, "Interrupted change not yet settled", detail);
    });
  }
  const recovered: Recovered = journal ? await recoverRelease(environment, ledger, state, asked) : { diagnostics: [] };
  const { results, diagnostics, ...ending } = recovered;
  await ledger.detach();
  const { records } = ledger;
  const isUnchanged =
    !ending.isFinished &&
    records.size === state.records.size &&
    [...records].every(([key, record]) => isSameRecord(record, state.records.get(key)));
  return {
    ...ending,
    state: isUnchanged ? state : { ...state, ...results, records, serial: state.serial + 1 },
    openEntries: ledger.openEntries(),
    diagnostics: [...execution.report.diagnostics, ...diagnostics],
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
