import type { Environment } from "@/lib/engine/environment";
import { Execution } from "@/lib/engine/execution";
import { atPresent, type Snapshot, walkState } from "@/lib/engine/inspect";
import { outputValue } from "@/lib/engine/walk/outputs";
import type { State, StateRecord } from "@/lib/state/state";
import { isKnown, sameValue } from "@/lib/values/compare";
import { isJsonArray, isJsonObject, type Json } from "@/lib/values/json";
import { mapChildren, someValue } from "@/lib/values/parts";
import type { Value } from "@/lib/values/value";
import type { ReleaseNotes } from "./notes";

// An object may come back with another id, address or picked port, and the files that made outputs of those are gone.

/** Anything less, such as an exit code, turns up in other values by chance. */
const LOWEST_PICKED_PORT = 1024;
const SHORTEST_ADDRESS = "1.1.1.1".length;

type Shift = readonly [old: string, now: string];

/** The ids, addresses and ports that differ at one place in two versions of an object's attributes. */
function shiftsIn(old: Json | undefined, now: Json | undefined): Shift[] {
  if (isJsonArray(old) && isJsonArray(now)) return old.flatMap((item, at) => shiftsIn(item, now[at]));
  if (isJsonObject(old) && isJsonObject(now)) return Object.keys(old).flatMap((name) => shiftsIn(old[name], now[name]));
  if (old === now || !now || typeof old !== typeof now) return [];
  const isPort = typeof old === "number" && old >= LOWEST_PICKED_PORT;
  return isPort || (typeof old === "string" && old.length >= SHORTEST_ADDRESS) ? [[String(old), String(now)]] : [];
}

/** Swaps whole words only, and all at once, as two containers may have traded addresses. */
function shifting(shifts: ReadonlyMap<string, string>): (value: Value) => Value {
  const olds = Array.from(shifts.keys(), (old) => old.replace(/\W/g, "\\$&"));
  const pattern = new RegExp(`(?<![A-Za-z0-9])(?:${olds.join("|")})(?![A-Za-z0-9])`, "g");
  return function shifted(value: Value): Value {
    if (value.kind === "string") return { ...value, value: value.value.replace(pattern, (old) => shifts.get(old)!) };
    if (value.kind !== "number" || typeof value.value !== "number") return mapChildren(value, shifted);
    return { ...value, value: Number(shifts.get(String(value.value)) ?? value.value) };
  };
}

/** What the undone run's files make of some records. An output that they cannot give is left out. */
async function evaluateOutputs(
  environment: Environment,
  { state, variables }: Snapshot,
  records: State["records"],
): Promise<Map<string, Value>> {
  const execution = new Execution({ ...environment, signal: undefined, onEvent: undefined });
  const [names, found] = [[...state.outputs.keys()], new Map<string, Value>()];
  await execution.attempt(async () => {
    const walk = await walkState(execution, { ...state, records }, atPresent(environment, variables), (graph) =>
      names.flatMap((name) => graph.get(`output.${name}`) ?? []),
    );
    for (const name of names) {
      const value = outputValue(walk, name);
      if (value && isKnown(value) && value.kind !== "null") found.set(name, value);
    }
  });
  return found;
}

/**
 * The old outputs, made true of the objects as they have come back. If the run's own expression gives an output's old
 * value from the old records, it gives the new one too. In any other output, the new values are put in for the old.
 */
export async function outputsAfterUndo(
  environment: Environment,
  notes: ReleaseNotes,
  start: Snapshot,
): Promise<State["outputs"]> {
  const { outputs } = start.state;
  const { runId, reversals } = notes.get("release")!;
  const old = new Map(notes.ledger.records);
  const back: [string, StateRecord][] = [];
  for (const { key, before } of reversals) {
    const record = notes.ledger.records.get(key);
    if (before) old.set(key, before);
    if (before?.address.mode === "managed" && record && record.writtenBy !== runId) back.push([key, record]);
  }
  const shifts = new Map(back.flatMap(([key, { attributes }]) => shiftsIn(old.get(key)!.attributes, attributes)));
  if (shifts.size === 0 || outputs.size === 0) return outputs;

  const ofOld = await evaluateOutputs(environment, start, old);
  const ofBack = await evaluateOutputs(environment, start, new Map([...old, ...back]));
  const shifted = shifting(shifts);
  function updated(name: string, stored: Value): Value {
    const [was, now] = [ofOld.get(name), ofBack.get(name)];
    if (!was || !now || !sameValue(was, stored)) return shifted(stored);
    if (sameValue(now, stored)) return stored;
    // The run's files may call public what the old ones kept secret.
    const isSecret = someValue(stored, ({ sensitive, concealed }) => !!(sensitive || concealed));
    return isSecret ? shifted(stored) : now;
  }
  return new Map(Array.from(outputs, ([name, stored]) => [name, updated(name, stored)]));
}
