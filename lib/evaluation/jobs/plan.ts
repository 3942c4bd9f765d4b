import type { Backend } from "@/lib/config/module";
import { encodePlan, encodeVariables } from "@/lib/engine/plan/file";
import { settle } from "@/lib/engine/recovery/settle";
import { foresee } from "@/lib/engine/release/foresee";
import type { PlanOptions } from "@/lib/engine/types";
import { Workings } from "@/lib/engine/walk/workings";
import { checkAddresses } from "@/lib/evaluation/address-limit";
import { earlierInputs } from "@/lib/evaluation/earlier";
import type { Evaluation } from "@/lib/evaluation/evaluation";
import { packReview } from "@/lib/evaluation/packed-review";
import { makePinnedPlan } from "@/lib/evaluation/pinned-plan";
import {
  bareReads,
  describeReads,
  fallBackOnState,
  onlyReadsChange,
  tryDeferredReads,
  withheldWarnings,
} from "@/lib/evaluation/shared-outputs/reads";
import { withConcealment } from "@/lib/evaluation/state";
import { TouchedHosts } from "@/lib/evaluation/touched-hosts";
import { checkValues } from "@/lib/evaluation/value-limit";
import { resolve, variableInputs } from "@/lib/evaluation/variables";
import { type Diagnostic, warning } from "@/lib/hcl/diagnostic";
import type { RunOptions } from "@/lib/jobs/inputs";
import type { EarlierRuns, PlanResult } from "@/lib/jobs/plan";
import { decodeState, type EncodedState } from "@/lib/jobs/state";
import { analysePlan } from "@/lib/review/analyse";
import { namingCommits } from "@/lib/review/causes/commits";
import { summarize } from "@/lib/review/diff/changes";
import { revertedBefore } from "@/lib/review/findings/reverted-before";
import { artifactsOf } from "@/lib/review/images/artifacts";
import { importWarnings } from "@/lib/review/import-warnings";
import { outlookOf } from "@/lib/review/outlook";
import { reviewPlan } from "@/lib/review/review";
import { inspect } from "./inspect";
import { packChanges, withBreaches } from "./policies";

const backendWarning = ({ type, span }: Backend): Diagnostic =>
  warning(
    span,
    "State is kept in this workspace",
    `The ${type === "cloud" ? "cloud block" : `${type} backend`} is not used here. This plan is against the workspace's own state, which knows only what was applied here.`,
  );

export async function plan(
  evaluation: Evaluation,
  state: EncodedState,
  options: PlanOptions & RunOptions,
  runs: EarlierRuns,
): Promise<PlanResult> {
  const { variables } = inspect(evaluation);
  const { sources } = evaluation;
  const touched = new TouchedHosts(evaluation.job.hosts);
  try {
    const environment = evaluation.environment(touched.access);
    const { configuration } = environment;
    const { values, spans, warnings } = resolve(
      evaluation.job,
      configuration,
      variableInputs(evaluation.job, evaluation.files),
    );
    const stored = await withConcealment(evaluation, { state: decodeState(state), variables: values });
    // Docker may since have finished a create that a dead apply left open.
    const settled = await settle(environment, { state: stored, entries: evaluation.job.openIntents });
    const { records } = settled.state;
    if (options.mode === "destroy") await fallBackOnState(sources, environment, stored);
    const workings = new Workings({ ...environment, variables: values });
    const result = await makePinnedPlan(
      environment,
      {
        state: { ...stored, records },
        variables: values,
        variableSpans: spans,
        moves: evaluation.job.movesBack,
        options,
        workings,
      },
      evaluation.job,
    );

    const { plan } = result;
    if (plan) await tryDeferredReads(sources, environment, plan);
    const onlyReads = plan && onlyReadsChange(stored, plan);
    const diagnostics = evaluation.view([
      ...(onlyReads ? [onlyReads] : []),
      ...settled.diagnostics,
      ...result.diagnostics,
      ...warnings,
      ...withheldWarnings(sources, environment, !plan),
      ...(plan ? await importWarnings(environment, plan) : []),
      ...(configuration.backend ? [backendWarning(configuration.backend)] : []),
    ]);
    if (!plan || diagnostics.some(({ severity }) => severity === "error"))
      return { variables, diagnostics, hosts: touched.list(), reads: bareReads(sources) };

    checkAddresses(plan);
    // A revert brings back what state has held, and may be the way out of an emergency.
    if (!evaluation.job.isUneditedRevert) checkValues(plan, stored);
    const hosts = await touched.withProviders(environment, plan);
    const snapshots = { areTaken: options.snapshots !== "none", restores: options.restores };
    const earlier = earlierInputs(evaluation, plan, runs);
    const { findings, causes } = await analysePlan(environment, plan, {
      stored: stored.records.values(),
      earlier: (change) => earlier.get(change),
      redact: evaluation.redact,
      root: evaluation.job.root,
      upload: evaluation.files,
      workings,
    });
    const review = reviewPlan(
      plan,
      evaluation.graph(configuration),
      evaluation.redact,
      namingCommits(causes, runs.commits),
    );
    const { policies } = evaluation.job;
    // What was settled above reaches the stored state only through an apply.
    const applyable = plan.applyable || records !== stored.records || !!onlyReads;
    const foreseen = await foresee(environment, plan);
    const outlook = foreseen.length > 0 ? outlookOf(foreseen, evaluation.job.watch, snapshots) : undefined;
    return {
      variables,
      diagnostics,
      hosts,
      reads: await describeReads(sources, environment, plan.priorState, plan),
      plan: {
        encoded: applyable ? Buffer.from(encodePlan(plan, { keepsEphemeral: true })) : undefined,
        encodedVariables: encodeVariables(plan),
        applyable,
        ...packReview(review, summarize(plan.changes), {
          findings: [
            ...withBreaches(policies, { changes: plan.changes, findings, graph: review.graph }),
            ...revertedBefore(review, runs.rejections),
          ],
          outlook,
          takesSnapshots: snapshots.areTaken,
        }),
        artifacts: artifactsOf(plan.changes),
        policyHash: policies?.hash,
        packedChanges: plan.applyable ? packChanges(plan.changes) : undefined,
        outlook,
      },
    };
  } catch (error) {
    return { variables, diagnostics: evaluation.explain(error) };
  }
}
