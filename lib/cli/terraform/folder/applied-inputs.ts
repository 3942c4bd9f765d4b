import { remember } from "@/lib/collections/maps";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { recordedId } from "@/lib/engine/records";
import type { Plan } from "@/lib/engine/types";
import type { Inputs } from "@/lib/engine/walk/lazy-evaluator";
import { unlessInvalid } from "@/lib/hcl/diagnostic";
import { recordKey, type State } from "@/lib/state/state";
import { decodeValue, encodeValue } from "@/lib/values/encoding";
import { parseJson, stringifyJson } from "@/lib/values/json";
import { type Mapping, object } from "@/lib/values/value";
import { evaluationFiles, readIfPresent, writeAtomically } from "./disk";
import { loadSnapshot, type Snapshot } from "./saved-plan";
import { filesAsSeen, type SeenFiles } from "./seen-files";
import { makeOwnFolder, ownFile } from "./state-file";

const FORMAT = 1;

export type Sources = Readonly<{ snapshot: Snapshot; seen: SeenFiles; cwd: string; workspace: string }>;

/** One apply, with the key and the id of each object that it was the last to bring in line with the configuration. */
type Apply = Sources & Readonly<{ variables: string; objects: readonly (readonly [key: string, id: string])[] }>;

/** The file only explains plans, so one that cannot be used counts as none. */
function readApplies(statePath: string, { lineage }: State): readonly Apply[] {
  try {
    const file = JSON.parse(readIfPresent(ownFile(statePath, "inputs")) ?? "{}");
    return file?.format === FORMAT && file.lineage === lineage ? file.applies : [];
  } catch (thrown) {
    if (thrown instanceof SyntaxError) return [];
    throw thrown;
  }
}

/** Notes what an apply was made from, and lets go of the earlier ones that no object goes back to any more. */
export function keepInputs(statePath: string, sources: Sources, plan: Plan, state: State, runId: string): void {
  const idAt = (key: string): string | undefined =>
    state.records.get(key) && (recordedId(state.records.get(key)!) ?? "");
  const inLine = new Set(
    plan.changes
      .filter((change) => change.action === "no-op" || state.records.get(recordKey(change))?.writtenBy === runId)
      .map(recordKey),
  );
  const variables = object([...plan.variables].filter(([, { ephemeral }]) => !ephemeral));
  const applies: Apply[] = [
    ...readApplies(statePath, state).map((apply) => ({
      ...apply,
      objects: apply.objects.filter(([key, id]) => !inLine.has(key) && idAt(key) === id),
    })),
    {
      ...sources,
      variables: stringifyJson(encodeValue(variables)),
      objects: Array.from(inLine, (key) => [key, idAt(key) ?? ""]),
    },
  ];
  makeOwnFolder(statePath);
  writeAtomically(
    ownFile(statePath, "inputs"),
    JSON.stringify({
      format: FORMAT,
      lineage: state.lineage,
      applies: applies.filter(({ objects }) => objects.length > 0),
    }),
  );
}

function inputsOf({ snapshot, seen, cwd, workspace, variables }: Apply): Inputs | undefined {
  const configuration = unlessInvalid(() => loadSnapshot(snapshot));
  return (
    configuration && {
      configuration,
      workspace,
      files: filesAsSeen(seen, cwd, evaluationFiles),
      variables: (decodeValue(parseJson(variables)) as Mapping).entries,
    }
  );
}

/** Gives a function for the inputs that a change's object was last applied with. One that another tool has made since has none. */
export function earlierInputs(statePath: string, { priorState }: Plan): (change: ResourceChange) => Inputs | undefined {
  const applies = new Map(
    readApplies(statePath, priorState).flatMap((apply) =>
      apply.objects.map(([key, id]) => [`${key} ${id}`, apply] as const),
    ),
  );
  const loaded = new Map<Apply, Inputs | undefined>();
  return (change) => {
    const record = priorState.records.get(recordKey(change));
    const apply =
      record &&
      applies.get(`${recordKey({ address: change.previousAddress ?? change.address })} ${recordedId(record) ?? ""}`);
    return apply && remember(loaded, apply, () => inputsOf(apply));
  };
}
