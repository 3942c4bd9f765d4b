import { formatAddress } from "@/lib/config/addresses/address";
import type { Environment } from "@/lib/engine/environment";
import type { Snapshot } from "@/lib/engine/inspect";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { lacksConcealment, reconceal } from "@/lib/engine/reconceal";
import type { Plan } from "@/lib/engine/types";
import { decodeState, type EncodedState, type NewState } from "@/lib/jobs/state";
import { storedIdOf, viewResource } from "@/lib/review/resources";
import { encodeRecord } from "@/lib/state/encoding";
import { recordKey, type State } from "@/lib/state/state";
import { encodeValue } from "@/lib/values/encoding";
import { stringifyJson } from "@/lib/values/json";
import { object } from "@/lib/values/value";
import type { Evaluation } from "./evaluation";
import { taggedImages } from "./images";
import { type OpenRecord, openRecords } from "./records";
import { resolve, variableInputs } from "./variables";

/** The same state, unless a record of `origin` does not say what is concealed in it. */
export async function withConcealment(
  evaluation: Evaluation,
  snapshot: Snapshot,
  origin = snapshot.state,
): Promise<State> {
  return lacksConcealment(origin) ? (await reconceal(evaluation.offline(), snapshot)).state : snapshot.state;
}

/** A stored state and the job's variables, for work that makes no plan. */
export async function openSnapshot(
  evaluation: Evaluation,
  environment: Environment,
  encoded: EncodedState,
): Promise<Snapshot & { records: OpenRecord[] }> {
  const { job, files } = evaluation;
  const variables = resolve(job, environment.configuration, variableInputs(job, files), { partial: true }).values;
  const state = await withConcealment(evaluation, { state: decodeState(encoded), variables });
  return { state, variables, records: await openRecords(environment, state) };
}

export function encodeOutputs({ redact }: Evaluation, state: State): NewState["outputs"] {
  const outputs = object(state.outputs);
  return { full: Buffer.from(stringifyJson(encodeValue(outputs))), redacted: redact.value(outputs) };
}

/** What an apply of `plan` has left, ready to be stored. An undo has taken the plan's moves back. */
export async function encodeApplied(
  evaluation: Evaluation,
  environment: Environment,
  plan: Plan,
  applied: State,
  isUndone: boolean,
): Promise<NewState> {
  const state = await withConcealment(evaluation, { state: applied, variables: plan.variables }, plan.priorState);
  const changes = isUndone ? [] : [...plan.changes, ...plan.drift];
  return encodeState(evaluation, environment, { ...state, serial: plan.priorState.serial + 1 }, changes);
}

/** `changes` say which records have moved. */
export async function encodeState(
  evaluation: Evaluation,
  environment: Environment,
  state: State,
  changes: readonly ResourceChange[],
): Promise<NewState> {
  const records = await openRecords(environment, state);
  const views = records.map(({ record, value }) => viewResource(record, evaluation.redact.value(value)));
  const images = await taggedImages(evaluation.job.hosts, records);
  const origins = new Map(
    changes.flatMap(({ previousAddress, ...change }) =>
      previousAddress && !change.deposed ? [[recordKey(change), formatAddress(previousAddress)]] : [],
    ),
  );
  return {
    lineage: state.lineage,
    serial: state.serial,
    records: records.map(({ record, value }, index) => ({
      full: Buffer.from(encodeRecord(record)),
      objectId: record.address.mode === "managed" ? storedIdOf(record.address.type, value) : undefined,
      redacted: views[index],
      movedFrom: origins.get(recordKey(record)),
      image: images[index],
    })),
    outputs: encodeOutputs(evaluation, state),
  };
}
