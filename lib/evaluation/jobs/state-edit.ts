import type { Environment } from "@/lib/engine/environment";
import { atPresent, type Snapshot } from "@/lib/engine/inspect";
import type { OutputChange, ResourceChange } from "@/lib/engine/plan/changes";
import { encodeVariables } from "@/lib/engine/plan/file";
import { ProviderError } from "@/lib/engine/provider";
import { shownId } from "@/lib/engine/records";
import { stillOpen } from "@/lib/engine/recovery/settle";
import { checkAddresses } from "@/lib/evaluation/address-limit";
import type { Evaluation } from "@/lib/evaluation/evaluation";
import { packReview } from "@/lib/evaluation/packed-review";
import { type OpenRecord, openRecords } from "@/lib/evaluation/records";
import { encodeState, openSnapshot, withConcealment } from "@/lib/evaluation/state";
import { DiagnosticError, fail, warning } from "@/lib/hcl/diagnostic";
import type { ApplyResult } from "@/lib/jobs/apply";
import type { StateEdit } from "@/lib/jobs/operation";
import type { PlanResult } from "@/lib/jobs/plan";
import type { EncodedState } from "@/lib/jobs/state";
import { type Edited, editState } from "@/lib/jobs/state-edit";
import type { ChangeSet } from "@/lib/review/change-set";
import { summarize } from "@/lib/review/diff/changes";
import type { DiagnosticView } from "@/lib/review/location";
import { objectIdOf } from "@/lib/review/resources";
import { reviewPlan } from "@/lib/review/review";
import { recordKey, type State } from "@/lib/state/state";
import { sameValue } from "@/lib/values/compare";
import { nullOf, type Value } from "@/lib/values/value";
import { inspect } from "./inspect";
import { refusedTakeovers } from "./takeovers";

const WHAT_NEXT = {
  "move-in": "Once it is applied, plan the configuration to see how it differs from what runs.",
  move: "Give it the new address in the configuration too, or the next plan will destroy it and make it again.",
  forget:
    "What it forgets goes on running. Take it out of the configuration too, or the next plan will try to make it again.",
};

/** A file's records are whatever someone wrote in it. */
const openEdited = (environment: Environment, state: State): Promise<OpenRecord[]> =>
  openRecords(environment, state).catch((error: unknown) => {
    if (error instanceof DiagnosticError) throw error;
    const detail =
      error instanceof ProviderError
        ? error.message
        : "The attributes of one of its resources do not fit that resource's type.";
    return fail(undefined, "The state cannot move in", detail);
  });

/** A random_password's id is the word "none". */
const nameOf = (value: Value): string => (shownId(value) ?? "none").replace(/^none$/, "it");

function resourceChanges(
  old: readonly OpenRecord[],
  edited: readonly OpenRecord[],
  origins: Edited["origins"],
): ResourceChange[] {
  const isManaged = ({ record }: OpenRecord): boolean =>
    record.address.mode === "managed" || origins.has(recordKey(record));
  const changeOf = ({ record: { address, deposed, provider }, value }: OpenRecord): ResourceChange => ({
    address,
    deposed,
    provider,
    replacePaths: [],
    configured: [],
    action: "no-op",
    before: value,
    after: value,
  });
  const unclaimed = new Map(old.map((open) => [recordKey(open.record), open]));
  const kept = edited.filter(isManaged).map((open): ResourceChange => {
    const origin = origins.get(recordKey(open.record));
    const key = recordKey(origin ?? open.record);
    const before = unclaimed.get(key)?.value;
    unclaimed.delete(key);
    const change = { ...changeOf(open), previousAddress: origin?.address };
    if (before && sameValue(before, open.value)) return change;
    // Another object at an old address is taken over just as a new one is.
    const idOf = (value: Value): string | undefined => objectIdOf(open.record.address.type, value) ?? shownId(value);
    const importId = before && idOf(before) === idOf(open.value) ? undefined : nameOf(open.value);
    return importId ? { ...change, importId } : { ...change, action: "update", before: before ?? change.before };
  });
  const forgotten = [...unclaimed.values()]
    .filter(isManaged)
    .map((open): ResourceChange => ({ ...changeOf(open), action: "forget", after: nullOf(open.value.type) }));
  return [...kept, ...forgotten];
}

const outputChanges = (old: State["outputs"], edited: State["outputs"]): OutputChange[] =>
  Array.from(new Set([...old.keys(), ...edited.keys()]), (name) => {
    const [before, after] = [old.get(name), edited.get(name)];
    const action = !before ? "create" : !after ? "delete" : sameValue(before, after) ? "no-op" : "update";
    return { name, action, before: before ?? nullOf(), after: after ?? nullOf() };
  });

type Outcome = Readonly<{
  environment: Environment;
  edited: Snapshot;
  changeSet: ChangeSet;
  openIntents: readonly string[];
  /** An error for each object that moves in, and that another workspace has. */
  refusals: readonly DiagnosticView[];
}>;

/** An edit depends only on the state and the upload, so its review and its apply work out the same outcome. */
async function outcomeOf(
  evaluation: Evaluation,
  encoded: EncodedState,
  edit: StateEdit,
  claims: boolean,
): Promise<Outcome> {
  const environment = evaluation.environment();
  const current = await openSnapshot(evaluation, environment, encoded);
  const { variables } = current;
  const openIntents =
    stillOpen(current.state, evaluation.job.openIntents) ??
    fail(
      undefined,
      "An earlier apply is not in state yet",
      "Plan and apply the configuration first, which records what it did.",
    );
  const { state: written, origins } = editState(current.state, edit, evaluation.job.files);
  const state = await withConcealment(evaluation, { state: written, variables });
  const changeSet: ChangeSet = {
    changes: resourceChanges(current.records, await openEdited(environment, state), origins),
    outputs: outputChanges(current.state.outputs, state.outputs),
    drift: [],
    order: [],
    priorState: { records: new Map([...current.state.records, ...state.records]) },
  };
  checkAddresses(changeSet);
  const edited = { state, variables };
  const addresses = summarize(changeSet.changes).imports.map(({ address }) => address);
  const { planTime } = atPresent(environment, variables);
  const refusals = await refusedTakeovers(evaluation, edited, planTime, { addresses, claims });
  return { environment, edited, changeSet, openIntents, refusals };
}

export async function reviewEdit(evaluation: Evaluation, encoded: EncodedState, edit: StateEdit): Promise<PlanResult> {
  const { variables } = inspect(evaluation);
  try {
    const { environment, edited, changeSet, refusals } = await outcomeOf(evaluation, encoded, edit, false);
    if (refusals.length > 0) return { variables, diagnostics: refusals };
    const review = reviewPlan(changeSet, evaluation.graph(environment.configuration), evaluation.redact);
    return {
      variables,
      diagnostics: evaluation.view([
        warning(undefined, "This run changes only state, and nothing on the host", WHAT_NEXT[edit.kind]),
      ]),
      plan: {
        encodedVariables: encodeVariables(edited),
        applyable: true,
        ...packReview(review, summarize(changeSet.changes), { findings: [], takesSnapshots: false }),
      },
    };
  } catch (error) {
    return { variables, diagnostics: evaluation.explain(error) };
  }
}

export async function applyEdit(evaluation: Evaluation, encoded: EncodedState, edit: StateEdit): Promise<ApplyResult> {
  try {
    const { environment, edited, changeSet, openIntents, refusals } = await outcomeOf(evaluation, encoded, edit, true);
    if (refusals.length > 0) return { diagnostics: refusals };
    const state = await encodeState(evaluation, environment, edited.state, changeSet.changes);
    return { state, openIntents, diagnostics: [] };
  } catch (error) {
    return { diagnostics: evaluation.explain(error) };
  }
}
