// No one has said which parts are secret of the env of a container that no run of ours made, so pages show only its names.
import type { ResourceChange } from "@/lib/engine/changes";
import { recordedId } from "@/lib/engine/records";
import { recordKey, type State, type StateRecord } from "@/lib/state/state";
import { markSensitive } from "@/lib/values/flags";
import type { Value } from "@/lib/values/value";

const wasFound = (record?: StateRecord): boolean => record?.address.type === "docker_container" && !record.writtenBy;

/** An update in place cannot change a container's env, so it does not make the container ours. */
export function keepingFound(prior: State, state: State): State {
  const kept = Array.from(state.records, ([key, record]): [string, StateRecord] => {
    const old = prior.records.get(key);
    return [
      key,
      wasFound(old) && recordedId(old!) === recordedId(record) ? { ...record, writtenBy: undefined } : record,
    ];
  });
  return { ...state, records: new Map(kept) };
}

/** Only for showing: a flag in state would make the next plan an update. */
export const withFoundEnvHidden = (record: StateRecord | undefined, value: Value): Value =>
  wasFound(record) ? markSensitive(value, [["env"]]) : value;

/** `sides` are those that come from the record or the host. What the configuration gives is not hidden. */
export const hidingFoundEnv =
  ({ records }: State, ...sides: readonly ("before" | "after")[]) =>
  (change: ResourceChange): ResourceChange =>
    sides.reduce(
      (hidden, side) => ({ ...hidden, [side]: withFoundEnvHidden(records.get(recordKey(change)), change[side]) }),
      change,
    );
