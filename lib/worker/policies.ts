import type { Evaluator } from "@/lib/jobs/job";
import type { RulesToAsk, StateAnswer } from "@/lib/jobs/policies";
import { type Finding, worstFirst } from "@/lib/review/findings/finding";
import { isBlock } from "@/lib/review/policies/exceptions";
import { db } from "@/lib/server/database/client";
import type { Run, Workspace } from "@/lib/server/database/generated/client";
import { refuse, toRefusal } from "@/lib/server/errors";
import { readState } from "@/lib/server/history/store";
import { lastApplied } from "@/lib/server/history/versions";
import {
  finishPolicyCheck,
  recordPlanCheck,
  recordStateCheck,
  unaskedFinding,
  waitingUnderRules,
} from "@/lib/server/policies/checks";
import { readPolicySet } from "@/lib/server/policies/in-force";
import { readChanges, RUNS_KEPT } from "@/lib/server/policies/kept-changes";
import { workspacesIn } from "@/lib/server/policies/scopes";
import type { Trial, TrialOutcome, TrialRequest } from "@/lib/server/policies/trials";
import { type Lease, releaseLease } from "@/lib/server/queue/leases";
import { inputsOf } from "@/lib/server/runs/inputs";
import { readRedactedJson } from "@/lib/server/storage/blobs";
import { inChild, planTime } from "./child";
import type { HeldLease } from "./held-lease";
import { loadJob } from "./jobs";

const WORKSPACES_TRIED = 20;
const FINDINGS_SHOWN = 20;

async function askOfRun(evaluator: Evaluator, rules: RulesToAsk, run: Run): Promise<Finding[]> {
  const changes = (await readChanges(run)) ?? refuse("conflict", "Its plan is no longer kept.");
  const reviewJson = rules.isTrial ? undefined : Buffer.from((await readRedactedJson([run.planHash!]))[0]);
  return evaluator.askOfPlan(rules, { changes, findings: run.findings, reviewJson });
}

async function askOfApplied(evaluator: Evaluator, rules: RulesToAsk, workspace: Workspace): Promise<StateAnswer> {
  const { job } = await loadJob(inputsOf(await lastApplied(workspace)));
  return evaluator.askOfState(job, rules, await readState(workspace, workspace.serial));
}

/** Waiting plans come first, as the gate holds them until this is done. */
export async function checkPolicies({ lease, lost }: HeldLease<Lease>, shutdown: AbortSignal): Promise<void> {
  const kill = AbortSignal.any([lost, shutdown]);
  const where = { workspaceId: lease.policyCheckId! };
  const { workspace, ...last } = await db().policyCheck.findUniqueOrThrow({ where, include: { workspace: true } });
  const set = await readPolicySet(db(), workspace);
  const [hash, { serial }] = [set?.hash ?? null, workspace];
  const limited = <Result>(work: (evaluator: Evaluator) => Promise<Result>, failed: (reason: string) => Result) =>
    inChild({ ...planTime(), kill }, work).catch((error: unknown) =>
      failed(kill.aborted ? "" : toRefusal(error).message),
    );

  for (const run of await db().run.findMany({
    where: { ...where, ...waitingUnderRules },
    orderBy: { number: "desc" },
  })) {
    if (run.policyHash === hash) continue;
    const found = set
      ? await limited(
          (evaluator) => askOfRun(evaluator, set, run),
          (reason) => [unaskedFinding(reason)],
        )
      : [];
    if (kill.aborted) return releaseLease(lease);
    await recordPlanCheck(lease, run, set, found);
  }
  if (last.policyHash !== hash || last.serial !== serial) {
    const failed = (failure: string): StateAnswer => ({ findings: [], failure });
    const answer =
      set && serial > 0
        ? await limited((evaluator) => askOfApplied(evaluator, set, workspace), failed)
        : { findings: [] };
    if (kill.aborted) return releaseLease(lease);
    await recordStateCheck(lease, set, { ...answer, serial });
  }
  await finishPolicyCheck(lease);
}

const outcomeOf = (workspace: string, { findings, failure }: StateAnswer): TrialOutcome => ({
  workspace,
  failure,
  count: findings.length,
  blocks: findings.filter(isBlock).length,
  findings: worstFirst(findings).slice(0, FINDINGS_SHOWN),
});

/** A state may need its workspace's plugins, so each gets a process of its own. A rule that runs away ends the trial. */
export async function tryPolicy({ source, scope }: TrialRequest): Promise<Trial> {
  const inScope = { ...workspacesIn(scope), archived: false };
  const runs = await db().run.findMany({
    where: {
      workspace: inScope,
      OR: [{ keptChanges: { isNot: null } }, { externalHash: { not: null }, digest: { not: null } }],
    },
    include: { workspace: { select: { name: true } } },
    orderBy: { createdAt: "desc" },
    take: RUNS_KEPT,
  });
  const where = { ...inScope, serial: { gt: 0 } };
  const workspaces = await db().workspace.findMany({ where, orderBy: { name: "asc" }, take: WORKSPACES_TRIED });
  const untried = (await db().workspace.count({ where })) - workspaces.length;
  const rulesFor = (workspace: string): RulesToAsk => ({
    workspace,
    sources: [{ name: "this policy", text: source }],
    isTrial: true,
  });

  const tried = await inChild(planTime(), async (evaluator) => {
    const outcomes: TrialOutcome[] = [];
    for (const run of runs) {
      const { id, number, message, workspace } = run;
      const findings = await askOfRun(evaluator, rulesFor(workspace.name), run);
      outcomes.push({ ...outcomeOf(workspace.name, { findings }), run: { id, number, message } });
    }
    return outcomes;
  });
  const applied: TrialOutcome[] = [];
  for (const workspace of workspaces) {
    const answer = await inChild(planTime(), (evaluator) =>
      askOfApplied(evaluator, rulesFor(workspace.name), workspace),
    );
    applied.push(outcomeOf(workspace.name, answer));
  }
  return { runs: tried, applied, untried };
}
