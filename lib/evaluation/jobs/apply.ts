import { apply as applyPlan } from "@/lib/engine/apply/apply";
import { interrupted } from "@/lib/engine/execution";
import { decodePlan } from "@/lib/engine/plan/file";
import { Ledger } from "@/lib/engine/recovery/ledger";
import { settle as settleJournal } from "@/lib/engine/recovery/settle";
import type { Decision, WatchOptions } from "@/lib/engine/release/watch";
import type { Journal } from "@/lib/engine/types";
import { closeEphemerals } from "@/lib/engine/walk/open-ephemerals";
import { accountFor } from "@/lib/evaluation/account";
import type { Evaluation } from "@/lib/evaluation/evaluation";
import { guardOf } from "@/lib/evaluation/guard";
import { describeReads } from "@/lib/evaluation/shared-outputs/reads";
import { keepingSnapshots } from "@/lib/evaluation/snapshot-keeper";
import { encodeApplied } from "@/lib/evaluation/state";
import type { ApplyResult, ApprovedPlan } from "@/lib/jobs/apply";

const journalOf = ({ link }: Evaluation): Journal => ({ append: (entry) => link.reporter.journal(entry) });

function watchOf({ job: { watch }, link }: Evaluation): WatchOptions | undefined {
  if (watch.seconds === 0) return undefined;
  let final: Decision | undefined;
  return {
    milliseconds: watch.seconds * 1000,
    leavesFailure: watch.leavesFailure,
    decision: () => final ?? link.decision?.(),
    close: async () => void (final = await link.reporter.closeWatch()),
  };
}

async function applyUnlessStale(evaluation: Evaluation, approved: ApprovedPlan): Promise<ApplyResult> {
  const plan = decodePlan(approved.encoded);
  const environment = keepingSnapshots(evaluation, plan, approved.snapshots);
  const { whyStale, ...checks } = await guardOf(evaluation, environment, plan, approved);
  try {
    const stale = await whyStale();
    if (stale) return { diagnostics: [], stale };
  } catch (error) {
    return { diagnostics: evaluation.explain(error), stopped: evaluation.link.signal.aborted };
  }
  const { state, diagnostics, openEntries, undone } = await applyPlan(environment, {
    plan,
    runId: approved.runId,
    openEntries: evaluation.job.openIntents,
    journal: journalOf(evaluation),
    ...checks,
    watch: watchOf(evaluation),
  });
  const settled = await settleJournal(environment, { state, entries: openEntries, isPatient: true });
  return {
    state: await encodeApplied(evaluation, environment, plan, settled.state, !!undone),
    openIntents: settled.openEntries,
    reads: await describeReads(evaluation.sources, environment, settled.state),
    diagnostics: evaluation.view(diagnostics.filter((diagnostic) => diagnostic !== interrupted)),
    stopped: diagnostics.includes(interrupted),
    undo: undone,
  };
}

/** The guard configures providers, which may open ephemeral resources, even if the apply then never begins. */
export const apply = (evaluation: Evaluation, approved: ApprovedPlan): Promise<ApplyResult> =>
  applyUnlessStale(evaluation, approved).finally(closeEphemerals);

export async function settle(
  evaluation: Evaluation,
  approved: ApprovedPlan,
  entries: readonly string[],
): Promise<ApplyResult> {
  const plan = decodePlan(approved.encoded);
  const environment = keepingSnapshots(evaluation, plan, approved.snapshots);
  const { state, diagnostics, openEntries, undone, isFinished } = await settleJournal(environment, {
    state: plan.priorState,
    // An earlier run's notes would pass for this one's, and the plan has taken in its records already.
    entries: [...Ledger.replaying(new Map(), evaluation.job.openIntents).openEntries(), ...entries],
    isPatient: true,
    journal: journalOf(evaluation),
    asked: approved.asked,
  });
  const account = undone || isFinished ? [] : [accountFor(plan, state, approved.runId)];
  return {
    state: await encodeApplied(evaluation, environment, plan, state, !!undone),
    openIntents: openEntries,
    diagnostics: evaluation.view([...account, ...diagnostics]),
    undo: undone,
    isFinished,
  };
}
