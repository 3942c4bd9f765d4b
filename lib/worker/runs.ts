import { setTimeout as sleep } from "node:timers/promises";
import type { DiagnosticView } from "@/lib/review/location";
import { readFull } from "@/lib/server/blobs";
import { toRefusal } from "@/lib/server/errors";
import { refusedImports } from "@/lib/server/history/ownership";
import { readState } from "@/lib/server/history/store";
import { readEarlierRuns } from "@/lib/server/runs/earlier";
import { inputsOf } from "@/lib/server/runs/inputs";
import { type Lease, LeaseLost, renewLease } from "@/lib/server/runs/leases";
import { isStateEdit } from "@/lib/server/runs/operation";
import { type ApplyResult, finishApply, finishPlan, type PlanResult, readJournal } from "@/lib/server/runs/results";
import { inChild } from "./child";
import type { ApprovedPlan, Job } from "./evaluation/job";
import { loadJob } from "./jobs";
import { progressWriter } from "./progress";
import { planRevert } from "./revert";

const PLAN_MINUTES = 10;
const APPLY_MINUTES = 240;
const HEARTBEAT_MS = 1000;

type Signals = Readonly<{ stop: AbortSignal; kill: AbortSignal }>;

const failure = (summary: string, detail: string): DiagnosticView => ({ severity: "error", summary, detail });

async function planRun(lease: Lease, { kill }: Signals): Promise<void> {
  const { job, workspace } = await loadJob(inputsOf(lease.run));
  const state = await readState(workspace, workspace.serial);
  const earlier = await readEarlierRuns(lease.run);
  const reporter = progressWriter(lease);
  const result = await inChild({ minutes: PLAN_MINUTES, reporter, kill }, (evaluator) => {
    const { options, operation } = lease.run;
    if (isStateEdit(operation)) return evaluator.planEdit(job, state, operation);
    const plan = (job: Job): Promise<PlanResult> => evaluator.plan(job, state, options, earlier);
    return operation ? planRevert(evaluator, { job, workspace }, operation, plan) : plan(job);
  }).catch((error: unknown): PlanResult => ({
    variables: [],
    diagnostics: kill.aborted ? [] : [failure("The plan did not finish", toRefusal(error).message)],
  }));
  await reporter.flush();
  const refused = result.plan ? await refusedImports(workspace, result.plan.summary) : [];
  await finishPlan(
    lease,
    workspace.revision,
    refused.length > 0 ? { variables: result.variables, diagnostics: refused } : result,
  );
}

/** Finds out what an apply that ended with no result had done. */
async function settleRun(lease: Lease, job: Job, approved: ApprovedPlan, cause: string): Promise<ApplyResult> {
  const journal = await readJournal(lease);
  if (journal.length === 0) return { diagnostics: [failure("Nothing was applied", `${cause} Plan again.`)] };
  const { diagnostics, ...settled } = await inChild({ minutes: PLAN_MINUTES }, (evaluator) =>
    evaluator.settle(job, approved, journal),
  );
  return {
    ...settled,
    diagnostics: [
      failure("The apply did not finish", `${cause} What it had done is in state: plan again to do the rest.`),
      ...diagnostics,
    ],
  };
}

async function applyRun(lease: Lease, signals: Signals): Promise<ApplyResult> {
  const { run } = lease;
  const { job, workspace } = await loadJob(inputsOf(run));
  const [encoded] = await readFull([run.planHash as string]);
  const approved = { runId: run.id, encoded: String(encoded), findings: run.findings };

  if (lease.abandoned) return settleRun(lease, job, approved, "Its worker stopped.");
  if (run.status === "stopping") return { diagnostics: [], stopped: true };
  if (workspace.revision !== run.revision) {
    return {
      diagnostics: [failure("Nothing was applied", "The workspace changed before a worker could start. Plan again.")],
    };
  }
  const refused = run.summary ? await refusedImports(workspace, run.summary) : [];
  if (refused.length > 0) return { diagnostics: refused };

  const reporter = progressWriter(lease);
  try {
    return await inChild({ minutes: APPLY_MINUTES, reporter, ...signals }, (evaluator) =>
      evaluator.apply(job, approved),
    ).finally(reporter.flush);
  } catch (error) {
    if (error instanceof LeaseLost) throw error;
    return settleRun(lease, job, approved, toRefusal(error).message);
  }
}

/** Does a claimed run's next part, and keeps its lease meanwhile. `shutdown` stops an apply as a cancel does. */
export async function workOn(lease: Lease, shutdown: AbortSignal): Promise<void> {
  const [cancel, kill] = [new AbortController(), new AbortController()];
  let working = true;
  const heartbeat = async (): Promise<void> => {
    for (await sleep(HEARTBEAT_MS); working; await sleep(HEARTBEAT_MS)) {
      const status = await renewLease(lease);
      if (status === "stopping") cancel.abort();
      else if (status !== lease.run.status) kill.abort();
    }
  };
  heartbeat().catch((error: unknown) => kill.abort(error));

  const signals = { stop: AbortSignal.any([cancel.signal, shutdown]), kill: kill.signal };
  try {
    await (lease.run.status === "planning"
      ? planRun(lease, signals)
      : finishApply(lease, await applyRun(lease, signals)));
  } finally {
    working = false;
  }
}
