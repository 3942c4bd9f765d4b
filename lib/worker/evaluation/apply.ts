import { apply as applyPlan } from "@/lib/engine/apply";
import type { ResourceChange } from "@/lib/engine/changes";
import type { Environment } from "@/lib/engine/environment";
import { decodePlan } from "@/lib/engine/plan-file";
import { interrupted } from "@/lib/engine/session";
import { settle as settleJournal } from "@/lib/engine/settle";
import type { Plan } from "@/lib/engine/types";
import { fail } from "@/lib/hcl/diagnostic";
import type { Finding } from "@/lib/review/finding";
import { findProblems } from "@/lib/review/run-checks";
import { secretsOfPlan } from "@/lib/review/redact";
import type { ApplyResult } from "@/lib/server/runs/results";
import type { ApprovedPlan } from "./job";
import type { Session } from "./session";
import { encodeState } from "./state";

function open(session: Session, { encoded }: ApprovedPlan): { plan: Plan; environment: Environment } {
  const plan = decodePlan(encoded);
  session.conceal(secretsOfPlan(plan));
  return { plan, environment: session.environment() };
}

/** A value that was unknown to the approvers must not bring in a danger that they did not see. */
function refuseNewFindings(session: Session, approved: readonly Finding[], change: ResourceChange): void {
  const findings = findProblems([change], [], session.redact);
  // Counted and not compared, since a message may now name a value that was unknown. Each kind of danger has its own fix.
  const like = ({ address, fix }: Finding, among: readonly Finding[]): Finding[] =>
    among.filter((other) => other.address === address && other.fix === fix);
  const fresh = findings.find((finding) => like(finding, findings).length > like(finding, approved).length);
  if (!fresh) return;
  const messages = like(fresh, findings).map(({ message }) => message);
  fail(
    undefined,
    "This step was not approved",
    `Now that its values are known, ${fresh.address} has a danger that the plan could not show. ${messages.join(" ")} Plan again to review it.`,
  );
}

export async function apply(session: Session, approved: ApprovedPlan): Promise<ApplyResult> {
  const { plan, environment } = open(session, approved);
  const { state, diagnostics, openEntries } = await applyPlan(environment, {
    plan,
    runId: approved.runId,
    journal: { append: (entry) => session.link.reporter.journal(entry) },
    beforeStep: async (change) => refuseNewFindings(session, approved.findings, change),
  });
  const earlier = await settleJournal(environment, { state, entries: session.job.openIntents });
  return {
    state: await encodeState(session, environment, plan, earlier.state),
    openIntents: [...earlier.openEntries, ...openEntries],
    diagnostics: session.view(diagnostics.filter((diagnostic) => diagnostic !== interrupted)),
    stopped: diagnostics.includes(interrupted),
  };
}

export async function settle(
  session: Session,
  approved: ApprovedPlan,
  entries: readonly string[],
): Promise<ApplyResult> {
  const { plan, environment } = open(session, approved);
  const { state, diagnostics, openEntries } = await settleJournal(environment, {
    state: plan.priorState,
    entries: [...session.job.openIntents, ...entries],
  });
  return {
    state: await encodeState(session, environment, plan, state),
    openIntents: openEntries,
    diagnostics: session.view(diagnostics),
  };
}
