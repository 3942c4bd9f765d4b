import type { ApplyStage } from "@/lib/engine/types";
import type { Review } from "@/lib/review/review";
import type { VariableView } from "@/lib/review/variables";
import type { Grant } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import type { Run } from "@/lib/server/database/generated/client";
import { tally, type Tally, whyCannotApprove } from "@/lib/server/gate/approval-rule";
import { emergencyOffer, mayRead } from "@/lib/server/gate/emergency";
import {
  approvalApplies,
  readGate,
  type WaitsFor,
  waitsFor,
  whyBlocked,
  whyCannotApply,
  whyHeld,
  whyUnapproved,
} from "@/lib/server/gate/gate";
import { type ModuleView, viewModules } from "@/lib/server/modules/run-modules";
import { withMentionsFor } from "@/lib/server/ownership/mentions";
import { type ExceptionView, viewException } from "@/lib/server/policies/exceptions";
import { blockingRules, readStanding, type Standing } from "@/lib/server/policies/standing";
import { type QuotedDiagnostic, quoteDiagnostics } from "@/lib/server/uploads/sources";
import { undoesEdits } from "@/lib/server/uploads/undone-edits";
import { lockOf } from "@/lib/server/workspaces/lock";
import { lastAppliedBefore } from "./files";
import { runKinds } from "./kinds";
import type { RunLink } from "./lineage";
import { type RunListing, toRunListing } from "./listing";
import { openPlan } from "./plans";
import { sentencesOf } from "./sentences";

/** What the API tells of a run. Pipelines ask for it again and again, so it reads little. */
export type RunOutcome = RunListing &
  Readonly<{
    diagnostics: readonly QuotedDiagnostic[];
    sentences: readonly string[];
    /** The rules that block a waiting run, or would block a plan-only one. */
    blockedBy: readonly string[];
    /** Null unless the run is being applied. */
    stage: ApplyStage | null;
    editedInBrowser: boolean;
    modules: readonly ModuleView[];
    modulesKeptFromRun?: number;
    /** The applied run whose browser edits this run's files do not have. */
    undoesEditsOf?: RunLink;
  }>;

/** A host by the name that it had then. `since` says how it has changed. */
export type TouchedHost = Readonly<{ name: string; since?: string }>;

export type RunDetails = RunOutcome &
  Readonly<Pick<Run, "outlook" | "undo" | "progress">> &
  Readonly<{
    hosts: readonly TouchedHost[];
    variables: readonly VariableView[];
    tally: Tally;
    exceptions: readonly ExceptionView[];
    /** When the lock or the freeze that holds it ends by itself. */
    heldUntil?: string;
    waitsFor?: WaitsFor;
    whyCannotApprove?: string;
    /** The reader's approval would start the apply. */
    approvalApplies: boolean;
    /** For an external plan, why it is not yet approved. */
    whyCannotApply?: string;
    /** Set if the workspace lets one approver apply a revert alone. */
    emergencyOffer?: Readonly<{ whyNot?: string }>;
    mayReadEmergency: boolean;
    /** The state version that it wrote. */
    serial: number | null;
    plannedAgainAs?: RunLink;
  }>;

export async function describeOutcome(grant: Grant<"run.read">, known?: Standing): Promise<RunOutcome> {
  const { run, workspace } = grant;
  const policy = known ?? (await readStanding(db(), run, workspace));
  const createdBy = run.createdById ? await db().user.findUnique({ where: { id: run.createdById } }) : null;
  const upload = await db().upload.findUniqueOrThrow({ where: { id: run.uploadId } });
  const previous = await lastAppliedBefore(run);
  const isUndoing = previous && (await undoesEdits(upload, previous.upload));
  return {
    ...toRunListing({ ...run, workspace, createdBy }),
    findings: await withMentionsFor(grant.actor, policy.findings),
    blockedBy: blockingRules(policy),
    // A pruned run has lost its modules, which say what to mask in its files.
    diagnostics: await quoteDiagnostics(grant, run.prunedAt ? undefined : run.uploadId, run.diagnostics, run.modules),
    sentences: sentencesOf(run),
    stage: run.progress?.stage ?? (run.status === "applying" ? "prepare" : null),
    editedInBrowser: upload.originalId !== null,
    modules: viewModules(run, previous),
    modulesKeptFromRun: run.modules?.keptFromRun,
    undoesEditsOf: isUndoing ? { id: previous.id, number: previous.number } : undefined,
  };
}

async function touchedHosts({ hosts }: Run): Promise<TouchedHost[]> {
  if (!hosts?.length) return [];
  const today = await db().host.findMany({ where: { id: { in: hosts.map(({ id }) => id) } } });
  return hosts.map(({ id, name, address }) => {
    const now = today.find((host) => host.id === id);
    if (!now) return { name, since: "removed" };
    if (now.address !== address) return { name, since: "given another address" };
    return { name, since: now.name === name ? undefined : `renamed ${now.name}` };
  });
}

export async function describeRun(grant: Grant<"run.read">): Promise<RunDetails> {
  const gate = await readGate(db(), grant.run.id);
  // The grant's copy may be older than the events that the page has read since.
  const { run, workspace } = gate;
  const { appliedHere } = runKinds[run.kind];
  const version = await db().stateVersion.findUnique({ where: { runId: run.id } });
  const successor =
    run.status === "applied" || run.status === "approved"
      ? null
      : await db().run.findFirst({
          where: { basedOnId: run.id, planOnly: run.planOnly },
          select: { id: true, number: true },
          orderBy: { number: "desc" },
        });
  return {
    ...(await describeOutcome({ ...grant, run }, gate.policy)),
    outlook: run.outlook,
    undo: run.undo,
    progress: run.progress,
    hosts: await touchedHosts(run),
    variables: run.variableOrigins,
    tally: tally(gate.ballot),
    exceptions: gate.policy.exceptions.map(viewException),
    heldUntil: lockOf(workspace)?.until ?? gate.frozen?.until,
    waitsFor: waitsFor(gate),
    whyCannotApprove:
      whyBlocked(gate) ?? whyCannotApprove(gate.ballot, grant.actor.id) ?? (appliedHere ? undefined : whyHeld(gate)),
    approvalApplies: approvalApplies(gate, grant.actor),
    whyCannotApply: appliedHere ? whyCannotApply(gate) : whyUnapproved(gate),
    emergencyOffer: await emergencyOffer(gate),
    mayReadEmergency: mayRead(run, grant.actor, grant.role),
    serial: version?.serial ?? null,
    plannedAgainAs: successor ?? undefined,
  };
}

export const readReview = async ({ run }: Grant<"run.read">): Promise<Review | undefined> =>
  run.planHash ? (await openPlan(run)).review : undefined;
