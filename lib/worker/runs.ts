import type { ApplyResult, ApprovedPlan } from "@/lib/jobs/apply";
import type { Job } from "@/lib/jobs/job";
import type { StateEdit } from "@/lib/jobs/operation";
import type { PlanResult } from "@/lib/jobs/plan";
import type { DiagnosticView } from "@/lib/review/location";
import { db } from "@/lib/server/database/client";
import type { Run, Workspace } from "@/lib/server/database/generated/client";
import { toRefusal } from "@/lib/server/errors";
import { readState } from "@/lib/server/history/store";
import { log } from "@/lib/server/log";
import { whyReadsAreStale } from "@/lib/server/outputs/reads";
import { readExceptions } from "@/lib/server/policies/standing";
import { LeaseLost, releaseLease } from "@/lib/server/queue/leases";
import { inputsOf } from "@/lib/server/runs/inputs";
import { runKinds } from "@/lib/server/runs/kinds";
import { finishApply, finishPlan, readJournal } from "@/lib/server/runs/results";
import { closeWatch } from "@/lib/server/runs/watch";
import { settings } from "@/lib/server/settings";
import { snapshotsOf } from "@/lib/server/snapshots/restores";
import { readFullPlan } from "@/lib/server/storage/full-plans";
import { stageBlobs } from "@/lib/server/storage/staging";
import { inChild, planTime } from "./child";
import type { HeldLease } from "./held-lease";
import { loadJob } from "./jobs";
import { installForRun } from "./modules/jobs";
import { preparePlan, refusedTakeovers } from "./planning";
import { type ProgressWriter, progressWriter } from "./progress";
import { registrarFor } from "./registrar";
import { recorderFor, refusedRestores } from "./snapshots";

const applyTime = () => ({ minutes: settings().limits.applyMinutes, setting: "PLANDOCK_MAX_APPLY_MINUTES" });

const failure = (summary: string, detail: string): DiagnosticView => ({ severity: "error", summary, detail });

async function planRun(held: HeldLease, shutdown: AbortSignal): Promise<void> {
  const { lease, lost, persist } = held;
  const kill = AbortSignal.any([lost, shutdown]);
  const { revision, plan } = await preparePlan[lease.run.kind](lease.run);
  const reporter = progressWriter(held);
  const registrar = registrarFor(lease.run.workspaceId, held);
  const summary = `The ${runKinds[lease.run.kind].plannedHere ? "plan" : "review"} did not finish`;
  const result = await inChild({ ...planTime(), reporter, registrar, kill }, (evaluator) =>
    plan(evaluator, (job) => installForRun(held, evaluator, job, kill)),
  ).catch((error: unknown): PlanResult => ({
    variables: [],
    diagnostics: kill.aborted ? [] : [failure(summary, toRefusal(error).message)],
  }));
  await reporter.flush();
  if (kill.aborted) return releaseLease(lease);
  await persist(() => finishPlan(lease, revision, result));
}

/** Finds out what an apply that ended with no result had done. A watched one is undone, or completed if it had passed or was kept. */
async function settleRun(held: HeldLease, job: Job, approved: ApprovedPlan, cause: string): Promise<ApplyResult> {
  const decision = await held.persist(() => closeWatch(held.lease));
  const asked = decision ?? (held.lease.run.status === "stopping" || held.canceled.aborted ? "stop" : undefined);
  const journal = await readJournal(held.lease);
  if (journal.length === 0) return { diagnostics: [failure("Nothing was applied", `${cause} Plan again.`)] };
  const [reporter, registrar] = [progressWriter(held), registrarFor(job.workspaceId, held)];
  const [recorder, snapshots] = [recorderFor(held), await snapshotsOf(held.lease.run)];
  const settled = await inChild({ ...applyTime(), reporter, registrar, recorder, kill: held.lost }, (evaluator) =>
    evaluator.settle(job, { ...approved, snapshots, asked }, journal),
  ).finally(reporter.flush);
  const rest = settled.undo ? "" : " What it had done is in state: plan again to do the rest.";
  const news: DiagnosticView = settled.isFinished
    ? { severity: "warning", summary: "The apply was completed after an interruption", detail: cause }
    : failure("The apply did not finish", cause + rest);
  return { ...settled, diagnostics: [news, ...settled.diagnostics] };
}

/** A shutdown waits for a watch that has begun: to stop it would undo a release that may be good. */
function stopSignal(
  { canceled }: HeldLease,
  shutdown: AbortSignal,
  reporter: ProgressWriter,
  over: AbortSignal,
): AbortSignal {
  const stop = new AbortController();
  function windDown(): void {
    if (["prepare", "change"].includes(reporter.stage() ?? "prepare")) stop.abort();
    else log().info("Waiting for a release to be kept or undone before stopping");
  }
  if (shutdown.aborted) windDown();
  shutdown.addEventListener("abort", windDown, { signal: over });
  return AbortSignal.any([canceled, stop.signal]);
}

/** Why an approved run is not to start after all. */
function whyNotStarted(run: Run, workspace: Workspace): ApplyResult | undefined {
  if (run.status === "stopping") return { diagnostics: [], stopped: true };
  if (workspace.revision === run.revision) return undefined;
  const detail = "The workspace changed before a worker could start. Plan again.";
  return { diagnostics: [failure("Nothing was applied", detail)] };
}

/** A state edit changes nothing on a host, so a later attempt simply does it again. */
async function applyEdit(held: HeldLease): Promise<ApplyResult> {
  const { run } = held.lease;
  const { job, workspace } = await loadJob(inputsOf(run));
  const refusal = whyNotStarted(run, workspace);
  if (refusal) return refusal;
  const state = await readState(workspace, workspace.serial);
  const registrar = registrarFor(workspace.id, held);
  return inChild({ ...applyTime(), registrar, kill: held.lost }, (evaluator) =>
    evaluator.applyEdit(job, state, run.operation as StateEdit),
  ).catch((error: unknown) => {
    if (error instanceof LeaseLost) throw error;
    return { diagnostics: [failure("Nothing was applied", toRefusal(error).message)] };
  });
}

async function applyRun(held: HeldLease, shutdown: AbortSignal): Promise<ApplyResult> {
  const { lease } = held;
  const { run } = lease;
  const { job, workspace } = await loadJob(inputsOf(run));
  const approved = {
    runId: run.id,
    encoded: await readFullPlan(run.id),
    findings: run.findings,
    exceptions: await readExceptions(db(), run),
    snapshots: await snapshotsOf(run),
  };

  // An apply is never retried: a later attempt only finds out what the first one did.
  if (lease.attempts > 1)
    return settleRun(held, job, approved, "Its worker stopped, or could not write to the database.");
  const refusal = whyNotStarted(run, workspace);
  if (refusal) return refusal;
  const stale = await whyReadsAreStale(db(), run);
  if (stale) return { diagnostics: [], stale };

  const reporter = progressWriter(held);
  const registrar = registrarFor(workspace.id, held);
  const over = new AbortController();
  const signals = { stop: stopSignal(held, shutdown, reporter, over.signal), decided: held.decided, kill: held.lost };
  try {
    return await inChild(
      { ...applyTime(), reporter, registrar, recorder: recorderFor(held), ...signals },
      async (evaluator) => {
        const refused = await refusedTakeovers(
          evaluator,
          job,
          { encoded: approved.encoded, summary: run.summary },
          true,
        );
        refused.push(...(await refusedRestores(evaluator, job, run, approved.encoded)));
        return refused.length > 0
          ? { diagnostics: refused }
          : evaluator.apply({ ...job, watch: run.outlook?.watch ?? job.watch }, approved);
      },
    ).finally(reporter.flush);
  } catch (error) {
    if (error instanceof LeaseLost) throw error;
    return settleRun(held, job, approved, toRefusal(error).message);
  } finally {
    over.abort();
  }
}

async function applyAndRecord(held: HeldLease, shutdown: AbortSignal): Promise<void> {
  const result = await (runKinds[held.lease.run.kind].editsState ? applyEdit(held) : applyRun(held, shutdown));
  await held.persist(async () => {
    await stageBlobs(result.state?.records ?? []);
    await finishApply(held.lease, result);
  });
}

/** Does a claimed run's next part. `shutdown` stops an apply that is not yet watched, and leaves a plan to another worker. */
export async function workOn(held: HeldLease, shutdown: AbortSignal): Promise<void> {
  const { lease } = held;
  const { id: run, status } = lease.run;
  const [phase, work] = status === "planning" ? ["plan", planRun] : ["apply", applyAndRecord];
  const started = performance.now();
  log().info({ run, phase, takeovers: lease.attempts - 1 }, "Took a run");
  await work(held, shutdown);
  log().info({ run, phase, ms: Math.round(performance.now() - started) }, "Finished with a run");
}
