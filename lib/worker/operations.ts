import type { DiagnosticView } from "@/lib/review/location";
import type { Run, Workspace } from "@/lib/server/database/generated/client";
import type { EncodedState } from "@/lib/server/history/encoded-state";
import { findStateOffer } from "@/lib/server/history/state-offer";
import { isStateEdit } from "@/lib/server/runs/operation";
import type { PlanResult } from "@/lib/server/runs/results";
import type { Evaluator, Job } from "./evaluation/job";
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
