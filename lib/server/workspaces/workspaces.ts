import { z } from "zod";
import type { DriftResult } from "@/lib/jobs/drift";
import { type Grant, visibleTo } from "@/lib/server/access/authorize";
import type { WorkspacePermission } from "@/lib/server/access/permissions";
import { audit } from "@/lib/server/audit/audit";
import { batches } from "@/lib/server/database/batches";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { Prisma, RunStatus, StateVersion } from "@/lib/server/database/generated/client";
import { currentResult } from "@/lib/server/drift/drift";
import { editSetting, type Saved } from "@/lib/server/editing";
import { refuse } from "@/lib/server/errors";
import { approvalRuleSchema } from "@/lib/server/gate/approval-rule";
import { type Page, pageQuery } from "@/lib/server/paging";
import { tellWaitingRuns } from "@/lib/server/runs/events";
import { type Undoing, undoingOf } from "@/lib/server/runs/listing";
import { workspacePart } from "./parts";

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
  drift?: DriftResult["status"];
}>;

type LastRun = Readonly<{ id: string; number: number; status: RunStatus; createdAt: string }> & Undoing;

const listing = { host: { select: { name: true } }, drift: true } as const;

const toListing = (
  { name, host, archived, lockedBy, lockReason, drift }: Prisma.WorkspaceGetPayload<{ include: typeof listing }>,
  version?: Pick<StateVersion, "resourceCount"> | null,
): WorkspaceListing => ({
  name,
  host: host?.name ?? null,
  resourceCount: version?.resourceCount ?? 0,
  archived,
  lock: lockedBy ? { by: lockedBy, reason: lockReason ?? "" } : null,
  drift: currentResult(drift)?.status,
});

export async function listWorkspaces(
  { actor }: Grant<"server.read">,
  page?: Page,
): Promise<(WorkspaceListing & Readonly<{ lastRun?: LastRun }>)[]> {
  const workspaces = await db().workspace.findMany({
    where: visibleTo(actor),
    include: listing,
    orderBy: [{ archived: "asc" }, { name: "asc" }],
    ...pageQuery(page),
  });
  const [versions, runs] = [new Map<string, StateVersion>(), new Map<string, LastRun>()];
  // To include the latest of each, Prisma would read every run and version that there is.
  for (const batch of batches(workspaces)) {
    const current = { OR: batch.map(({ id, serial }) => ({ workspaceId: id, serial })) };
    for (const version of await db().stateVersion.findMany({ where: current }))
      versions.set(version.workspaceId, version);
    const latest = await db().run.findMany({
      where: { OR: batch.map(({ id, runCount }) => ({ workspaceId: id, number: runCount })) },
      select: { id: true, workspaceId: true, number: true, status: true, undo: true, createdAt: true },
    });
    for (const { workspaceId, createdAt, undo, ...run } of latest)
      runs.set(workspaceId, { ...run, ...undoingOf(undo), createdAt: createdAt.toISOString() });
  }
  return workspaces.map((workspace) => ({
    ...toListing(workspace, versions.get(workspace.id)),
    lastRun: runs.get(workspace.id),
  }));
}

export const describeWorkspace = async ({
  workspace: { id, serial },
}: Grant<WorkspacePermission>): Promise<WorkspaceListing> =>
  toListing(
    await db().workspace.findUniqueOrThrow({ where: { id }, include: listing }),
    await db().stateVersion.findUnique({ where: { workspaceId_serial: { workspaceId: id, serial } } }),
  );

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

export function lockWorkspace(grant: Grant<"workspace.lock">, reason: string): Promise<Saved> {
  return editSetting(grant, workspacePart(grant.workspace, "lock"), {
    async write(tx, { id, lockedBy, lockReason }) {
      if (lockedBy) refuse("conflict", `${lockedBy} has locked it already: ${lockReason}`);
      await tx.workspace.update({ where: { id }, data: { lockedBy: grant.actor.email, lockReason: reason } });
    },
    async onChange(tx) {
      await tellWaitingRuns(tx, grant, `Locked the workspace: ${reason}`);
      await audit(tx, grant, "workspace.lock", reason);
    },
  });
}

export function unlockWorkspace(grant: Grant<"workspace.lock">): Promise<Saved> {
  return editSetting(grant, workspacePart(grant.workspace, "lock"), {
    write: (tx, { id }) => tx.workspace.update({ where: { id }, data: { lockedBy: null, lockReason: null } }),
    async onChange(tx) {
      await tellWaitingRuns(tx, grant, "Unlocked the workspace.");
      await audit(tx, grant, "workspace.unlock");
    },
  });
}
