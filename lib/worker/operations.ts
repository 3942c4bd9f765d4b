import type { Evaluator, Job } from "@/lib/jobs/job";
import { isStateEdit } from "@/lib/jobs/operation";
import type { PlanResult } from "@/lib/jobs/plan";
import type { EncodedState } from "@/lib/jobs/state";
import type { DiagnosticView } from "@/lib/review/location";
import type { Run, Workspace } from "@/lib/server/database/generated/client";
import { findStateOffer } from "@/lib/server/state-edits/state-offer";
import { planRevert } from "./revert";

const unusedState = (path: string): DiagnosticView => ({
  severity: "warning",
  summary: "The upload holds a state that this plan does not use",
  detail: `The workspace is empty, so this plan makes everything anew. To take over what ${path} describes instead, edit this run and move the state in.`,
});

/** Plans what a run is for. `plan` makes the ordinary plan of a job. */
export async function planOperation(
  evaluator: Evaluator,
  { operation }: Run,
  { job, workspace, state }: Readonly<{ job: Job; workspace: Workspace; state: EncodedState }>,
  plan: (job: Job) => Promise<PlanResult>,
): Promise<PlanResult> {
  if (isStateEdit(operation)) return evaluator.planEdit(job, state, operation);
  if (operation) return planRevert(evaluator, { job, workspace }, operation, plan);
  const [result, offer] = [await plan(job), await findStateOffer(workspace, job)];
  return offer && "resources" in offer
    ? { ...result, diagnostics: [unusedState(offer.path), ...result.diagnostics] }
    : result;
}
