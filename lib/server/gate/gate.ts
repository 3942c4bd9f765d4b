import { isDangerous } from "@/lib/review/findings/finding";
import { blockedText } from "@/lib/review/policies/exceptions";
import type { WorkspaceWithMembers } from "@/lib/server/access/authorize";
import { allows, roleIn } from "@/lib/server/access/permissions";
import type { Transaction } from "@/lib/server/database/client";
import type { Prisma, Run } from "@/lib/server/database/generated/client";
import { type Frozen, frozenBy } from "@/lib/server/freezes/in-force";
import { readStandings, type Standing } from "@/lib/server/policies/standing";
import { runKinds } from "@/lib/server/runs/kinds";
import { nameState } from "@/lib/server/runs/state-names";
import { lockOf } from "@/lib/server/workspaces/lock";
import { approvalRuleSchema, type Ballot, tally, whyCannotApprove } from "./approval-rule";
import { objectionsTo } from "./objections";

/** All that decides whether a run may be applied, as it is now. */
export type Gate = Readonly<{
  run: Run;
  workspace: WorkspaceWithMembers;
  ballot: Ballot;
  policy: Standing;
  frozen?: Frozen;
}>;

/** Oldest first. It takes as many queries for a hundred runs of a workspace as for one. */
export async function readGates(tx: Transaction, where: Prisma.RunWhereInput): Promise<Gate[]> {
  const runs = await tx.run.findMany({
    where,
    include: {
      workspace: { include: { members: true } },
      approvals: { include: { user: true }, orderBy: { createdAt: "asc" } },
    },
    orderBy: { createdAt: "asc" },
  });
  if (runs.length === 0) return [];
  // Someone who was invited and has never signed in has no account row, and is no one to wait for.
  const people = await tx.user.findMany({ where: { disabled: false, accounts: { some: {} } } });
  const objections = await objectionsTo(tx, runs);
  const standings = await readStandings(tx, runs);
  const freezes = runs.some(({ status }) => status === "planned") ? await tx.freeze.findMany() : [];
  return runs.map(({ workspace, approvals, ...run }) => {
    const ballot: Ballot = {
      rule: approvalRuleSchema.parse(workspace.approvalRule),
      digest: run.digest,
      destroys: (run.summary?.destroy ?? 0) > 0,
      isDangerous: isDangerous(run.findings),
      authorIds: run.authorIds,
      starterId: run.createdById,
      approverIds: people
        .filter((person) => allows(roleIn(workspace, person) ?? "viewer", "run.approve"))
        .map(({ id }) => id),
      approvals: approvals.map(({ user, ...approval }) => ({ ...approval, email: user.email })),
      objections: objections.get(run.id) ?? [],
      now: new Date(),
    };
    return { run, workspace, ballot, policy: standings.get(run.id)!, frozen: frozenBy(freezes, workspace) };
  });
}

export const readGate = async (tx: Transaction, id: string): Promise<Gate> => (await readGates(tx, { id }))[0];

/** What only an emergency rollback passes. */
export function whyHeld({ workspace, frozen }: Gate): string | undefined {
  if (workspace.archived) return "The workspace is archived.";
  const lock = lockOf(workspace);
  if (lock) return `The workspace is locked by ${lock.by}: ${lock.reason}`;
  return frozen && `The workspace is frozen until ${frozen.untilText}: ${frozen.reason}`;
}

/** Nothing passes this but an exception. It stops an approval too. */
export function whyBlocked({ policy: { isOutdated, blocks } }: Gate): string | undefined {
  if (isOutdated) return "The policies have changed, and are being asked of this plan again. Try in a moment.";
  if (blocks.length === 0) return undefined;
  return blockedText(blocks[0]) + (blocks.length > 1 ? ` The run's findings have ${blocks.length - 1} more.` : "");
}

export function whyObjected({ ballot }: Gate): string | undefined {
  const objectors = [...new Set(ballot.objections.map(({ email }) => email))];
  return objectors.length > 0 ? `Changes were requested by ${objectors.join(", ")}.` : undefined;
}

export function whyUnapproved(gate: Gate): string | undefined {
  const { required, counted } = tally(gate.ballot);
  const missing = required - counted;
  const lack = missing > 0 ? `Needs ${missing} more ${missing === 1 ? "approval" : "approvals"}.` : undefined;
  return whyObjected(gate) ?? lack;
}

export type WaitsFor = "exception" | "changes" | "approval" | "apply";

export function waitsFor({ run, ballot, policy }: Gate): WaitsFor | undefined {
  if (run.status !== "planned") return undefined;
  if (policy.blocks.length > 0) return "exception";
  const { required, counted, objections } = tally(ballot);
  if (objections.length > 0) return "changes";
  return counted < required || !runKinds[run.kind].appliedHere ? "approval" : "apply";
}

export const approversOf = ({ ballot }: Gate): string[] =>
  tally(ballot).approvals.flatMap((approval) => (approval.void ? [] : [approval.email]));

/** What no approval could overcome. Archiving makes a plan stale, so it needs no test here. */
export function whyNotReady({ run, workspace }: Gate): string | undefined {
  if (run.planOnly) return "This run is plan-only, so it can never be applied.";
  if (!runKinds[run.kind].appliedHere) return "This plan was made elsewhere, so Plandock cannot apply it.";
  if (run.status === "applying" || run.status === "stopping" || run.status === "applied")
    return "This run's apply has already started.";
  if (run.status === "stale" || (run.status === "planned" && run.revision !== workspace.revision))
    return "This plan is stale. Plan again.";
  if (run.status !== "planned") return `This run ${nameState(run).phrase}, so it has no plan to apply.`;
  return workspace.applyingRunId ? "The workspace is locked while another run applies." : undefined;
}

/** The page's disabled button and the transaction that starts an apply both ask this. */
export const whyCannotApply = (gate: Gate): string | undefined =>
  whyNotReady(gate) ?? whyBlocked(gate) ?? whyHeld(gate) ?? whyUnapproved(gate);

/** Whether this person's approval, given now, would start the apply. */
export function approvalApplies(gate: Gate, { id: userId, email }: Readonly<{ id: string; email: string }>): boolean {
  const { rule, digest, now, approvals, objections } = gate.ballot;
  const ballot: Ballot = {
    ...gate.ballot,
    approvals: [
      ...approvals.filter((one) => one.userId !== userId),
      { userId, email, digest: digest ?? "", createdAt: now },
    ],
    objections: objections.filter((one) => one.userId !== userId),
  };
  return rule.applyOnLastApproval && !whyCannotApprove(gate.ballot, userId) && !whyCannotApply({ ...gate, ballot });
}
