import { apply as applyPlan } from "@/lib/engine/apply/apply";
import { interrupted } from "@/lib/engine/execution";
import { decodePlan } from "@/lib/engine/plan/file";
import { settle as settleJournal } from "@/lib/engine/recovery/settle";
import { accountFor } from "@/lib/evaluation/account";
import type { Evaluation } from "@/lib/evaluation/evaluation";
import { guardOf } from "@/lib/evaluation/guard";
import { encodeState } from "@/lib/evaluation/state";
import type { ApplyResult, ApprovedPlan } from "@/lib/jobs/apply";

export async function apply(evaluation: Evaluation, approved: ApprovedPlan): Promise<ApplyResult> {
  const [plan, environment] = [decodePlan(approved.encoded), evaluation.environment()];
  const { whyStale, beforeStep } = await guardOf(evaluation, environment, plan, approved.findings);
  try {
    const stale = await whyStale();
    if (stale) return { diagnostics: [], stale };
  } catch (error) {
    return { diagnostics: evaluation.explain(error), stopped: evaluation.link.signal.aborted };
  }
  const { state, diagnostics, openEntries } = await applyPlan(environment, {
    plan,
    runId: approved.runId,
    openEntries: evaluation.job.openIntents,
    journal: { append: (entry) => evaluation.link.reporter.journal(entry) },
    beforeStep,
  });
  const settled = await settleJournal(environment, { state, entries: openEntries, isPatient: true });
  return {
    state: await encodeState(evaluation, environment, plan, settled.state),
    openIntents: settled.openEntries,
    diagnostics: evaluation.view(diagnostics.filter((diagnostic) => diagnostic !== interrupted)),
    stopped: diagnostics.includes(interrupted),
  };
}

export async function settle(
  evaluation: Evaluation,
  approved: ApprovedPlan,
  entries: readonly string[],
): Promise<ApplyResult> {
  const [plan, environment] = [decodePlan(approved.encoded), evaluation.environment()];
  const { state, diagnostics, openEntries } = await settleJournal(environment, {
    state: plan.priorState,
    entries: [...evaluation.job.openIntents, ...entries],
    isPatient: true,
  });
  return {
    state: await encodeState(evaluation, environment, plan, state),
    openIntents: openEntries,
    diagnostics: evaluation.view([accountFor(plan, state, approved.runId), ...diagnostics]),
  };
}
