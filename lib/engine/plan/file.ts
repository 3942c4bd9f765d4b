import { foldedJson, foldRepeats, unfoldRepeats } from "@/lib/collections/repeats";
import type { Plan } from "@/lib/engine/types";
import { fail } from "@/lib/hcl/diagnostic";
import { recordFromJson, recordToJson } from "@/lib/state/encoding";
import { recordKey } from "@/lib/state/state";
import { decodeValue, encodeValue } from "@/lib/values/encoding";
import { isJsonObject, type Json, parseJson, stringifyJson } from "@/lib/values/json";
import type { Value } from "@/lib/values/value";

const FORMAT = 1;

type Sides<Side> = Readonly<{ before: Side; after: Side }>;
type Encoded<Changes extends readonly Sides<Value>[]> = readonly (Omit<Changes[number], "before" | "after"> &
  Sides<Json>)[];
type Pairs = readonly (readonly [string, Json])[];

type PlanFile = Omit<Plan, "variables" | "priorState" | "changes" | "drift" | "outputs"> &
  Readonly<{
    format: number;
    variables: Pairs;
    priorState: Omit<Plan["priorState"], "records" | "outputs"> &
      Readonly<{ records: readonly Json[]; outputs: Pairs }>;
    changes: Encoded<Plan["changes"]>;
    drift: Encoded<Plan["drift"]>;
    outputs: Encoded<Plan["outputs"]>;
  }>;

const mapSides = <From, To, Change extends Sides<From>>(changes: readonly Change[], map: (side: From) => To) =>
  changes.map((change) => ({ ...change, before: map(change.before), after: map(change.after) }));

const encodePairs = (values: Iterable<readonly [string, Value]>): Pairs =>
  Array.from(values, ([name, value]) => [name, encodeValue(value)]);
const decodePairs = (pairs: Pairs): Map<string, Value> =>
  new Map(pairs.map(([name, json]) => [name, decodeValue(json)]));

/** A saved plan holds secrets. Ephemeral variables are left out, to be given again, unless no one will be there to give them. */
export function encodePlan(plan: Plan, { keepsEphemeral = false } = {}): string {
  const { priorState } = plan;
  const file: PlanFile = {
    format: FORMAT,
    ...plan,
    variables: encodePairs([...plan.variables].filter(([, value]) => keepsEphemeral || !value.ephemeral)),
    priorState: {
      ...priorState,
      records: Array.from(priorState.records.values(), recordToJson),
      outputs: encodePairs(priorState.outputs),
    },
    changes: mapSides(plan.changes, encodeValue),
    drift: mapSides(plan.drift, encodeValue),
    outputs: mapSides(plan.outputs, encodeValue),
  };
  return stringifyJson(foldRepeats(file) as Json);
}

function readFile(text: string): PlanFile {
  try {
    const json = unfoldRepeats<Json>(parseJson(text));
    if (isJsonObject(json) && json.format === FORMAT) return json as unknown as PlanFile;
  } catch (thrown) {
    if (!(thrown instanceof SyntaxError)) throw thrown;
  }
  fail(undefined, "Failed to read plan", "This is not a plan that this release of Plandock saved. Plan again.");
}

export const encodeVariables = ({ variables }: Pick<Plan, "variables">): string =>
  stringifyJson(encodePairs(variables));
export const decodeVariables = (text: string): Plan["variables"] => decodePairs(parseJson(text) as unknown as Pairs);

export const encodeChanges = (changes: Plan["changes"]): string => foldedJson(mapSides(changes, encodeValue));
export const decodeChanges = (text: string): Plan["changes"] =>
  mapSides(unfoldRepeats<PlanFile["changes"]>(parseJson(text)), decodeValue);

export function decodePlan(encoded: string | Buffer): Plan {
  const { format, ...file } = readFile(String(encoded));
  const records = file.priorState.records.map(recordFromJson);
  return {
    ...file,
    variables: decodePairs(file.variables),
    priorState: {
      ...file.priorState,
      records: new Map(records.map((record) => [recordKey(record), record])),
      outputs: decodePairs(file.priorState.outputs),
    },
    changes: mapSides(file.changes, decodeValue),
    drift: mapSides(file.drift, decodeValue),
    outputs: mapSides(file.outputs, decodeValue),
  };
}
