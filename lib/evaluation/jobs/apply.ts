import { apply as applyPlan } from "@/lib/engine/apply/apply";
import { decodePlan } from "@/lib/engine/plan/file";
import { settle as settleJournal } from "@/lib/engine/recovery/settle";
import { interrupted } from "@/lib/engine/session";
import { accountFor } from "@/lib/evaluation/account";
import { guardOf } from "@/lib/evaluation/guard";
import type { Session } from "@/lib/evaluation/session";
import { encodeState } from "@/lib/evaluation/state";
import type { ApplyResult, ApprovedPlan } from "@/lib/jobs/apply";

export async function apply(session: Session, approved: ApprovedPlan): Promise<ApplyResult> {
  const [plan, environment] = [decodePlan(approved.encoded), session.environment()];
  const { whyStale, beforeStep } = await guardOf(session, environment, plan, approved.findings);
  try {
    const stale = await whyStale();
    if (stale) return { diagnostics: [], stale };
  } catch (error) {
    return { diagnostics: session.explain(error), stopped: session.link.signal.aborted };
  }
  const { state, diagnostics, openEntries } = await applyPlan(environment, {
    plan,
    runId: approved.runId,
    openEntries: session.job.openIntents,
    journal: { append: (entry) => session.link.reporter.journal(entry) },
    beforeStep,
  });
  const settled = await settleJournal(environment, { state, entries: openEntries, isPatient: true });
  return {
    state: await encodeState(session, environment, plan, settled.state),
    openIntents: settled.openEntries,
    diagnostics: session.view(diagnostics.filter((diagnostic) => diagnostic !== interrupted)),
    stopped: diagnostics.includes(interrupted),
  };
}

export async function settle(
  session: Session,
  approved: ApprovedPlan,
  entries: readonly string[],
): Promise<ApplyResult> {
  const [plan, environment] = [decodePlan(approved.encoded), session.environment()];
  const { state, diagnostics, openEntries } = await settleJournal(environment, {
    state: plan.priorState,
    entries: [...session.job.openIntents, ...entries],
    isPatient: true,
  });
  return {
    state: await encodeState(session, environment, plan, state),
    openIntents: openEntries,
    diagnostics: session.view([accountFor(plan, state, approved.runId), ...diagnostics]),
  };
}
