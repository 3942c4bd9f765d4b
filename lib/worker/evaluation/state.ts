import { formatAddress } from "@/lib/config/address";
import type { Environment } from "@/lib/engine/environment";
import { recordValue, type Snapshot } from "@/lib/engine/inspect";
import type { Plan } from "@/lib/engine/types";
import { secretAttributes, secretsIn, withUnflaggedSecrets } from "@/lib/review/redact";
import { objectIdOf, viewResource } from "@/lib/review/resources";
import { decodeState, type EncodedState, type NewState } from "@/lib/server/history/encoded-state";
import { encodeRecord } from "@/lib/state/encoding";
import { recordKey, type State, type StateRecord } from "@/lib/state/state";
import { encodeValue } from "@/lib/values/encoding";
import { stringifyJson } from "@/lib/values/json";
import { object, type Value } from "@/lib/values/value";
import { keepingFound, withFoundEnvHidden } from "./found-env";
import { taggedImages } from "./images";
import { environmentSecrets } from "./plugins";
import type { Session } from "./session";
import { resolve, variableInputs } from "./variables";

export type OpenRecord = Readonly<{ record: StateRecord; value: Value }>;

/** Each record with its typed value, whose secrets the session masks from here on. */
export async function openRecords(session: Session, { providers }: Environment, state: State): Promise<OpenRecord[]> {
  const records = await Promise.all(
    Array.from(state.records.values(), async (record) => ({ record, value: await recordValue(providers, record) })),
  );
  session.conceal(records.flatMap(({ record, value }) => secretAttributes(record.address.type, value)));
  return records;
}

/** A stored state and the job's variables, for work that makes no plan. The session masks the secrets of both. */
export async function openSnapshot(
  session: Session,
  environment: Environment,
  encoded: EncodedState,
): Promise<Snapshot & { records: OpenRecord[] }> {
  const { job, files } = session;
  const variables = resolve(job, environment.configuration, variableInputs(job, files), { partial: true }).values;
  session.conceal([...variables.values()].flatMap((value) => secretsIn(value)));
  const state = decodeState(encoded);
  return { state, variables, records: await openRecords(session, environment, state) };
}

/** An object can outlive the variable that gave it a secret. */
function secretsStillHeld({ job }: Session, values: readonly Value[]): string[] {
  const held = values.flatMap((value) => secretsIn(value, true)).join("\0");
  return [...job.earlierSecrets, ...environmentSecrets(job)].filter((secret) => held.includes(secret));
}

/** What an apply of `plan` has left, ready to be stored. */
export async function encodeState(
  session: Session,
  environment: Environment,
  plan: Plan,
  state: State,
): Promise<NewState> {
  const records = await openRecords(session, environment, keepingFound(plan.priorState, state));
  const views = records.map(({ record, value }) =>
    viewResource(
      record,
      session.redact.value(withUnflaggedSecrets(record.address.type, withFoundEnvHidden(record, value))),
    ),
  );
  const images = await taggedImages(session.job.hosts, views);
  const origins = new Map(
    [...plan.changes, ...plan.drift].flatMap(({ previousAddress, ...change }) =>
      previousAddress && !change.deposed ? [[recordKey(change), formatAddress(previousAddress)]] : [],
    ),
  );
  const outputs = object(state.outputs);
  return {
    lineage: state.lineage,
    serial: plan.priorState.serial + 1,
    records: records.map(({ record, value }, index) => ({
      full: encodeRecord(record),
      objectId: record.address.mode === "managed" ? objectIdOf(record.address.type, value) : undefined,
      redacted: views[index],
      movedFrom: origins.get(recordKey(record)),
      image: images[index],
    })),
    outputs: { full: stringifyJson(encodeValue(outputs)), redacted: session.redact.value(outputs) },
    secrets: [
      ...new Set([
        ...[...plan.variables.values()].flatMap((value) => secretsIn(value)),
        ...secretsStillHeld(session, [outputs, ...records.map(({ value }) => value)]),
      ]),
    ],
  };
}
