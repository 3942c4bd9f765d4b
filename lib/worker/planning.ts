import type { Evaluator, Job } from "@/lib/jobs/job";
import type { Promotion, Revert, StateEdit } from "@/lib/jobs/operation";
import type { PlanResult, StoredExternalPlan } from "@/lib/jobs/plan";
import type { EncodedState } from "@/lib/jobs/state";
import type { DiagnosticView } from "@/lib/review/location";
import { db } from "@/lib/server/database/client";
import type { Run, RunKind, Workspace } from "@/lib/server/database/generated/client";
import { readState } from "@/lib/server/history/store";
import { readPolicySet } from "@/lib/server/policies/in-force";
import { readEarlierRuns } from "@/lib/server/runs/earlier";
import { lastAppliedBefore } from "@/lib/server/runs/files";
import { inputsOf } from "@/lib/server/runs/inputs";
import { restoresOf } from "@/lib/server/snapshots/restores";
import { findStateOffer } from "@/lib/server/state-edits/state-offer";
import { readFull } from "@/lib/server/storage/blobs";
import { keyFor } from "@/lib/server/storage/vault";
import { type Contents, readFiles } from "@/lib/server/uploads/manifest";
import { loadJob } from "./jobs";
import type { Installed } from "./modules/install";
import { planPromotion } from "./promotion";
import { planRevert } from "./revert";
import { refusedRestores } from "./snapshots";

/** Fetches the modules that a job's files lack. */
type Install = (job: Job) => Promise<Installed>;

/** Reads what a run needs, and returns the work for an evaluation with the workspace's revision that it read, if any. */
type Prepare = (
  run: Run,
) => Promise<{ revision: number | null; plan(evaluator: Evaluator, install: Install): Promise<PlanResult> }>;

/** `plan` makes the ordinary plan of a job. */
type Inputs = Readonly<{
  run: Run;
  job: Job;
  workspace: Workspace;
  state: EncodedState;
  plan(job: Job): Promise<PlanResult>;
}>;

/** An error for each object that a plan takes into state, and that another workspace has. */
export async function refusedTakeovers(
  evaluator: Evaluator,
  job: Job,
  { encoded, summary }: Readonly<{ encoded?: Buffer; summary: Run["summary"] }>,
  claims: boolean,
): Promise<DiagnosticView[]> {
  const addresses = summary?.imports.map(({ address }) => address) ?? [];
  return encoded && addresses.length > 0 ? evaluator.checkTakeovers(job, { encoded, addresses, claims }) : [];
}

function inWorkspace(work: (evaluator: Evaluator, inputs: Inputs) => Promise<PlanResult>): Prepare {
  return async (run) => {
    const contents: Contents = new Map();
    const { job: loaded, workspace } = await loadJob(inputsOf(run), contents);
    const [state, earlier] = [await readState(workspace, workspace.serial), await readEarlierRuns(run, contents)];
    const restores = restoresOf(run.operation).map(({ address }) => address);
    const skipsGoneImports = run.kind === "revert" || run.kind === "restore" || run.kind === "promotion";
    const options = { ...run.options, ...(restores.length > 0 && { restores }), skipsGoneImports };
    return {
      revision: workspace.revision,
      async plan(evaluator, install) {
        const { job, diagnostics } = await install(loaded);
        if (diagnostics.length > 0) return { variables: [], diagnostics };
        const plan: Inputs["plan"] = (job) => evaluator.plan(job, state, options, earlier);
        const planned = await work(evaluator, { run, job, workspace, state, plan });
        const refused = planned.plan ? await refusedTakeovers(evaluator, job, planned.plan, false) : [];
        if (planned.plan?.encoded) refused.push(...(await refusedRestores(evaluator, job, run, planned.plan.encoded)));
        return refused.length > 0 ? { ...planned, plan: undefined, diagnostics: refused } : planned;
      },
    };
  };
}

const planFiles = inWorkspace(async (_evaluator, { job, workspace, plan }) => {
  const [result, offer] = [await plan(job), await findStateOffer(workspace, job)];
  if (!offer || "problem" in offer) return result;
  const summary = "The upload holds a state that this plan does not use";
  const detail = `The workspace is empty, so this plan makes everything anew. To take over what ${offer.path} describes instead, edit this run and move the state in.`;
  return { ...result, diagnostics: [{ severity: "warning", summary, detail }, ...result.diagnostics] };
});

export const readExternalPlan = async ({ externalHash, uploadId, root }: Run): Promise<StoredExternalPlan> => ({
  masked: (await readFull([externalHash!]))[0],
  files: await readFiles(uploadId),
  root,
});

/** How each kind of run is planned. */
export const preparePlan: Readonly<Record<RunKind, Prepare>> = {
  plan: planFiles,
  destroy: planFiles,
  revert: inWorkspace((_evaluator, inputs) => planRevert(inputs, inputs.run.operation as Revert)),
  restore: planFiles,
  promotion: inWorkspace((evaluator, inputs) => planPromotion(evaluator, inputs, inputs.run.operation as Promotion)),
  stateEdit: inWorkspace((evaluator, { job, state, run }) =>
    evaluator.reviewEdit(job, state, run.operation as StateEdit),
  ),
  async externalPlan(run) {
    const last = await lastAppliedBefore(run);
    const [now, earlier] = [await readExternalPlan(run), last ? await readExternalPlan(last) : undefined];
    const policies = await readPolicySet(
      db(),
      await db().workspace.findUniqueOrThrow({ where: { id: run.workspaceId } }),
    );
    return {
      revision: null,
      plan: (evaluator) => evaluator.reviewExternalPlan(now, earlier, keyFor("redaction"), policies),
    };
  },
};
