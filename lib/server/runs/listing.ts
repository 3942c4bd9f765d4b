import { type Grant, plandock } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import type { Prisma, Run } from "@/lib/server/database/generated/client";
import { withoutMentions } from "@/lib/server/ownership/mentions";
import { type Page, pageQuery } from "@/lib/server/paging";

/** The statuses of a run that a worker has, or soon will. */
export const AT_WORK = ["applying", "stopping", "planning", "queued"] as const;

const MOST_OPEN = 200;

type Columns =
  "id" | "number" | "kind" | "status" | "planOnly" | "message" | "commit" | "options" | "digest" | "summary";

export type Undoing = Readonly<{ undone: boolean; partlyUndone: boolean }>;

export const undoingOf = (undo: Run["undo"]): Undoing => ({ undone: !!undo, partlyUndone: undo?.isWhole === false });

/** A rollback that one approver made alone. It is marked until a second has read it. */
export type Emergency = Readonly<{ by: string; reason: string; readBy: string | null }>;

export const emergencyOf = ({ emergencyReason: reason, emergencyReadBy: readBy, approvedBy }: Run): Emergency | null =>
  reason === null ? null : { by: approvedBy[0], reason, readBy };

/** `importedFrom` is the API's name for the tool and version that made an external plan. */
export type RunListing = Readonly<Pick<Run, Columns | "findings" | "approvedBy">> &
  Readonly<{ workspace: string; importedFrom: string | null; createdBy: string; createdAt: string } & Undoing> &
  Readonly<{ emergency: Emergency | null; prunedAt: string | null }>;

export const runListing = { workspace: { select: { name: true } }, createdBy: { select: { email: true } } } as const;

export const toRunListing = (run: Prisma.RunGetPayload<{ include: typeof runListing }>): RunListing => ({
  id: run.id,
  workspace: run.workspace.name,
  number: run.number,
  kind: run.kind,
  status: run.status,
  planOnly: run.planOnly,
  ...undoingOf(run.undo),
  message: run.message,
  commit: run.commit,
  importedFrom: run.externalTool,
  createdBy: (run.createdBy ?? plandock).email,
  createdAt: run.createdAt.toISOString(),
  options: run.options,
  digest: run.digest,
  summary: run.summary,
  findings: withoutMentions(run.findings),
  approvedBy: run.approvedBy,
  emergency: emergencyOf(run),
  prunedAt: run.prunedAt?.toISOString() ?? null,
});

export async function listRuns({ workspace }: Grant<"workspace.read">, page: Page): Promise<RunListing[]> {
  const runs = await db().run.findMany({
    where: { workspaceId: workspace.id },
    include: runListing,
    orderBy: { number: "desc" },
    ...pageQuery(page),
  });
  return runs.map(toRunListing);
}

/** An index serves this range, where SQLite would read every run for `not: null`. */
export const unreadEmergency = { emergencyReadBy: null, emergencyReason: { gte: "" } } as const;

/** The runs that have not ended, and the emergency rollbacks that no one has read. Newest first. */
export async function listOpenRuns({ workspace }: Grant<"workspace.read">, take: number): Promise<RunListing[]> {
  const [workspaceId, select] = [workspace.id, { id: true }];
  // Each kind is asked for apart: with an OR, or an order, the database would go through all of the workspace's runs.
  const kinds = await Promise.all([
    db().run.findMany({ where: { workspaceId, status: "planned" }, select, orderBy: { number: "desc" }, take }),
    db().run.findMany({ where: { workspaceId, status: { in: [...AT_WORK] } }, select }),
    db().run.findMany({ where: { workspaceId, ...unreadEmergency }, select }),
  ]);
  const ids = kinds.flat().map(({ id }) => id);
  if (ids.length === 0) return [];
  const runs = await db().run.findMany({ where: { id: { in: ids.slice(0, MOST_OPEN) } }, include: runListing });
  return runs
    .sort((one, other) => other.number - one.number)
    .slice(0, take)
    .map(toRunListing);
}
