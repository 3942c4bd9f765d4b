import { expect } from "vitest";
import { Evaluation } from "@/lib/evaluation/evaluation";
import { apply as applyPlan } from "@/lib/evaluation/jobs/apply";
import { plan } from "@/lib/evaluation/jobs/plan";
import { db } from "@/lib/server/database/client";
import { readState } from "@/lib/server/history/store";
import { readExceptions } from "@/lib/server/policies/standing";
import { readEarlierRuns } from "@/lib/server/runs/earlier";
import { inputsOf } from "@/lib/server/runs/inputs";
import { finishApply, finishPlan, recordProgress } from "@/lib/server/runs/results";
import { readFullPlan } from "@/lib/server/storage/full-plans";
import { apply, approve, claimRun, viewRun } from "@/lib/server/testing";
import { loadJob } from "./jobs";
import { snapshotsOf } from "@/lib/server/snapshots/restores";

/** As a worker does it, but in this process: a child for each of some hundred runs would take minutes. */
export async function workInProcess(run) {
  const lease = await claimRun(run.id);
  const { job, workspace } = await loadJob(inputsOf(lease.run));
  const events = [];
  const reporter = { event: (data) => events.push({ ...data, at: new Date() }), journal: async () => {} };
  const evaluation = new Evaluation(job, { reporter, signal: new AbortController().signal });
  const isPlan = lease.run.status === "planning";
  const result = isPlan
    ? await plan(evaluation, await readState(workspace, workspace.serial), run.options, await readEarlierRuns(run))
    : await applyPlan(evaluation, {
        runId: run.id,
        encoded: await readFullPlan(run.id),
        findings: [],
        exceptions: await readExceptions(db(), lease.run),
        snapshots: await snapshotsOf(lease.run),
      });
  await recordProgress(lease, events, []);
  await (isPlan ? finishPlan(lease, workspace.revision, result) : finishApply(lease, result));
}

/** Plans a queued run, applies it too if the status is to be "applied", and checks that status. */
export async function takeTo(status, admin, queued) {
  const run = await queued;
  await workInProcess(run);
  if (status === "applied") {
    await approve(admin, await viewRun(admin, run));
    await apply(admin, run);
    await workInProcess(run);
  }
  const ended = await viewRun(admin, run);
  expect(ended.status, JSON.stringify(ended.diagnostics)).toBe(status);
  return ended;
}
