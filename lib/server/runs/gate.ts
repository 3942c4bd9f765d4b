import { isDangerous } from "@/lib/review/finding";
import type { WorkspaceWithMembers } from "@/lib/server/access/authorize";
import { allows, roleIn } from "@/lib/server/access/permissions";
import type { Transaction } from "@/lib/server/database/client";
import type { Prisma, Run } from "@/lib/server/database/generated/client";
import { approvalRuleSchema, type Ballot, tally } from "./approval-rule";

/** All that decides whether a run may be applied, as it is now. */
export type Gate = Readonly<{ run: Run; workspace: WorkspaceWithMembers; ballot: Ballot }>;

/** Oldest first. It takes as many queries for a hundred runs as for one. */
export async function readGates(tx: Transaction, where: Prisma.RunWhereInput): Promise<Gate[]> {
  const runs = await tx.run.findMany({
    where,
    include: {
      workspace: { include: { members: true } },
      verdicts: { include: { user: true }, orderBy: { createdAt: "asc" } },
    },
    orderBy: { createdAt: "asc" },
  });
  if (runs.length === 0) return [];
  // Someone who was invited and has never signed in has no account row, and is no one to wait for.
  const people = await tx.user.findMany({ where: { disabled: false, accounts: { some: {} } } });
  return runs.map(({ workspace, verdicts, ...run }) => {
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
      verdicts: verdicts.map(({ user, ...verdict }) => ({ ...verdict, email: user.email })),
      now: new Date(),
    };
    return { run, workspace, ballot };
  });
}

export const readGate = async (tx: Transaction, id: string): Promise<Gate> => (await readGates(tx, { id }))[0];

export function whyHeld({ workspace }: Gate): string | undefined {
  if (workspace.archived) return "The workspace is archived.";
  return workspace.lockedBy ? `The workspace is locked by ${workspace.lockedBy}: ${workspace.lockReason}` : undefined;
}

export function whyUnapproved({ ballot }: Gate): string | undefined {
  const { required, counted, objections } = tally(ballot);
  if (objections.length > 0) return `Changes were requested by ${objections.map(({ email }) => email).join(", ")}.`;
  const missing = required - counted;
  return missing > 0 ? `Needs ${missing} more ${missing === 1 ? "approval" : "approvals"}.` : undefined;
}

export const approversOf = ({ ballot }: Gate): string[] =>
  tally(ballot).approvals.flatMap((approval) => (approval.void ? [] : [approval.email]));

/** The page's disabled button and the transaction that starts an apply both ask this. */
export function whyCannotApply(gate: Gate): string | undefined {
  const { run, workspace } = gate;
  if (run.importedFrom) return "This plan was made elsewhere, so Plandock cannot apply it.";
  if (run.status === "applying" || run.status === "stopping" || run.status === "applied")
    return "This run's apply has already started.";
  if (run.status === "stale" || (run.status === "planned" && run.revision !== workspace.revision))
    return "This plan is stale. Plan again.";
  if (run.status !== "planned") return `This run is ${run.status}, so it has no plan to apply.`;
  return (
    whyHeld(gate) ??
    (workspace.applyingRunId ? "The workspace is locked while another run applies." : whyUnapproved(gate))
  );
}
