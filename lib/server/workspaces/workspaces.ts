import { z } from "zod";
import { type Grant, visibleTo } from "@/lib/server/access/authorize";
import type { WorkspacePermission } from "@/lib/server/access/permissions";
import { audit } from "@/lib/server/audit";
import { db, type Transaction, transaction } from "@/lib/server/database/client";
import type { Prisma } from "@/lib/server/database/generated/client";
import { currentResult } from "@/lib/server/drift/drift";
import type { DriftResult } from "@/lib/server/drift/result";
import { refuse } from "@/lib/server/errors";
import { type Page, pageQuery } from "@/lib/server/paging";
import { approvalRuleSchema } from "@/lib/server/runs/approval-rule";
import { tellWaitingRuns } from "@/lib/server/runs/events";
import { runListing, type RunListing, toRunListing } from "@/lib/server/runs/listing";

export const workspaceNameSchema = z
  .string()
  .trim()
  .regex(
    /^[A-Za-z0-9][\w-]{0,62}$/,
    "A workspace's name has up to 63 Latin letters, digits, dashes and underscores, and starts with a letter or digit.",
  );

export type WorkspaceListing = Readonly<{
  name: string;
  host: string | null;
  resourceCount: number;
  archived: boolean;
  lock: Readonly<{ by: string; reason: string }> | null;
  lastRun: RunListing | null;
  drift?: DriftResult["status"];
}>;

const listing = {
  host: true,
  drift: true,
  runs: { orderBy: { number: "desc" }, take: 1, include: runListing },
  versions: { orderBy: { serial: "desc" }, take: 1 },
} as const;

const toListing = ({
  name,
  host,
  versions,
  archived,
  lockedBy,
  lockReason,
  runs,
  drift,
}: Prisma.WorkspaceGetPayload<{ include: typeof listing }>): WorkspaceListing => ({
  name,
  host: host?.name ?? null,
  resourceCount: versions[0]?.resourceCount ?? 0,
  archived,
  lock: lockedBy ? { by: lockedBy, reason: lockReason ?? "" } : null,
  lastRun: runs.map(toRunListing)[0] ?? null,
  drift: currentResult(drift)?.status,
});

export async function listWorkspaces({ actor }: Grant<"server.read">, page?: Page): Promise<WorkspaceListing[]> {
  const orderBy = [{ archived: "asc" }, { name: "asc" }] as const;
  return (
    await db().workspace.findMany({
      where: visibleTo(actor),
      include: listing,
      orderBy: [...orderBy],
      ...pageQuery(page),
    })
  ).map(toListing);
}

export const describeWorkspace = async ({ workspace }: Grant<WorkspacePermission>): Promise<WorkspaceListing> =>
  toListing(await db().workspace.findUniqueOrThrow({ where: { id: workspace.id }, include: listing }));

export async function checkNameIsFree(tx: Transaction, name: string): Promise<void> {
  if (await tx.workspace.findUnique({ where: { name } }))
    refuse("conflict", `There is already a workspace named ${name}.`);
}

export function createWorkspace(grant: Grant<"server.create-workspace">, name: string): Promise<WorkspaceListing> {
  return transaction(async (tx) => {
    await checkNameIsFree(tx, name);
    const host = await tx.host.findFirst({ orderBy: { createdAt: "asc" } });
    const workspace = await tx.workspace.create({
      data: { name, hostId: host?.id, approvalRule: approvalRuleSchema.parse({}) },
      include: listing,
    });
    await audit(tx, { ...grant, workspace }, "workspace.create");
    return toListing(workspace);
  });
}

export function lockWorkspace(grant: Grant<"workspace.lock">, reason: string): Promise<void> {
  return transaction(async (tx) => {
    await tx.workspace.update({
      where: { id: grant.workspace.id },
      data: { lockedBy: grant.actor.email, lockReason: reason },
    });
    await tellWaitingRuns(tx, grant, `Locked the workspace: ${reason}`);
    await audit(tx, grant, "workspace.lock", reason);
  });
}

export function unlockWorkspace(grant: Grant<"workspace.lock">): Promise<void> {
  return transaction(async (tx) => {
    await tx.workspace.update({ where: { id: grant.workspace.id }, data: { lockedBy: null, lockReason: null } });
    await tellWaitingRuns(tx, grant, "Unlocked the workspace.");
    await audit(tx, grant, "workspace.unlock");
  });
}
