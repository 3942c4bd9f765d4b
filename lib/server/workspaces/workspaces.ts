import { z } from "zod";
import type { DriftResult } from "@/lib/jobs/drift";
import { type Grant, visibleTo } from "@/lib/server/access/authorize";
import type { WorkspacePermission } from "@/lib/server/access/permissions";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { Prisma, StateVersion } from "@/lib/server/database/generated/client";
import { currentResult } from "@/lib/server/drift/drift";
import { editSetting, type Saved } from "@/lib/server/editing";
import { refuse } from "@/lib/server/errors";
import { approvalRuleSchema } from "@/lib/server/gate/approval-rule";
import { type Page, pageQuery } from "@/lib/server/paging";
import { placeIn } from "@/lib/server/projects/membership";
import { tellWaitingRuns } from "@/lib/server/runs/events";
import { type Lock, lockOf } from "./lock";
import { workspacePart } from "./parts";
import { named } from "./sort-names";

export const workspaceNameSchema = z
  .string()
  .trim()
  .regex(
    /^[A-Za-z0-9][\w-]{0,62}$/,
    "A workspace's name has up to 63 Latin letters, digits, dashes and underscores, and starts with a letter or digit.",
  );

/** An empty name means no project. */
export const projectSchema = z
  .string()
  .trim()
  .regex(/^\P{Cc}{0,63}$/u, "A project's name has up to 63 characters, on one line.")
  .transform((name) => name.normalize() || null)
  .nullable();

export const newWorkspaceSchema = z.object({
  name: workspaceNameSchema,
  host: z.string().optional().describe("A host's name. The default is the first host."),
  project: projectSchema
    .optional()
    .describe("The project to add it to, as its last workspace. It is made if there is none."),
});

export type WorkspaceListing = Readonly<{
  name: string;
  project: string | null;
  host: string | null;
  resourceCount: number;
  archived: boolean;
  lock: Lock | null;
  drift?: DriftResult["status"];
}>;

const listing = { host: { select: { name: true } }, project: { select: { name: true } }, drift: true } as const;

const toListing = (
  workspace: Prisma.WorkspaceGetPayload<{ include: typeof listing }>,
  version?: Pick<StateVersion, "resourceCount"> | null,
): WorkspaceListing => ({
  name: workspace.name,
  project: workspace.project?.name ?? null,
  host: workspace.host?.name ?? null,
  resourceCount: version?.resourceCount ?? 0,
  archived: workspace.archived,
  lock: lockOf(workspace),
  drift: currentResult(workspace.drift)?.status,
});

export async function findWorkspaces(where: Prisma.WorkspaceWhereInput, page: Page): Promise<WorkspaceListing[]> {
  const workspaces = await db().workspace.findMany({
    where,
    include: listing,
    orderBy: [{ archived: "asc" }, { name: "asc" }],
    ...pageQuery(page),
  });
  // To include the latest of each, Prisma would read every version that there is.
  const current = { OR: workspaces.map(({ id, serial }) => ({ workspaceId: id, serial })) };
  const found = await db().stateVersion.findMany({
    where: current,
    select: { workspaceId: true, resourceCount: true },
  });
  const versions = new Map(found.map((version) => [version.workspaceId, version]));
  return workspaces.map((workspace) => toListing(workspace, versions.get(workspace.id)));
}

export const listWorkspaces = ({ actor }: Grant<"server.read">, page: Page): Promise<WorkspaceListing[]> =>
  findWorkspaces(visibleTo(actor), page);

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

export function createWorkspace(
  grant: Grant<"server.create-workspace">,
  name: string,
  { host: hostName, project }: Omit<z.output<typeof newWorkspaceSchema>, "name"> = {},
): Promise<WorkspaceListing> {
  return transaction(async (tx) => {
    await checkNameIsFree(tx, name);
    const hosts = await tx.host.findMany({ select: { id: true, name: true }, orderBy: { createdAt: "asc" } });
    const host = hostName === undefined ? hosts.at(0) : hosts.find((one) => one.name === hostName);
    if (hostName !== undefined && !host)
      refuse("invalid", "No host has that name. An admin adds hosts under Settings.");
    const workspace = await tx.workspace.create({
      data: {
        ...named(name),
        ...(await placeIn(tx, project)),
        hostId: host?.id,
        approvalRule: approvalRuleSchema.parse({}),
      },
      include: listing,
    });
    await audit(tx, { ...grant, workspace }, "workspace.create");
    return toListing(workspace);
  });
}

/** With no `hours`, it lasts until someone unlocks it. */
export function lockWorkspace(grant: Grant<"workspace.lock">, reason: string, hours?: number): Promise<Saved> {
  const lockedUntil = hours ? new Date(Date.now() + hours * 3600_000) : null;
  const text = hours ? `${reason} (for ${hours} h)` : reason;
  return editSetting(grant, workspacePart(grant.workspace, "lock"), {
    async write(tx, workspace) {
      const lock = lockOf(workspace);
      if (lock) refuse("conflict", `${lock.by} has locked it already: ${lock.reason}`);
      const data = { lockedBy: grant.actor.email, lockReason: reason, lockedUntil };
      await tx.workspace.update({ where: { id: workspace.id }, data });
    },
    async onChange(tx) {
      await tellWaitingRuns(tx, grant, `Locked the workspace: ${text}`);
      await audit(tx, grant, "workspace.lock", text);
    },
  });
}

export function unlockWorkspace(grant: Grant<"workspace.lock">): Promise<Saved> {
  return editSetting(grant, workspacePart(grant.workspace, "lock"), {
    write: (tx, { id }) =>
      tx.workspace.update({ where: { id }, data: { lockedBy: null, lockReason: null, lockedUntil: null } }),
    async onChange(tx) {
      await tellWaitingRuns(tx, grant, "Unlocked the workspace.");
      await audit(tx, grant, "workspace.unlock");
    },
  });
}
