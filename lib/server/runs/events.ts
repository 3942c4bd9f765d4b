import type { Decision } from "@/lib/engine/release/watch";
import type { JobEvent } from "@/lib/jobs/job";
import type { Grant } from "@/lib/server/access/authorize";
import type { WorkspacePermission } from "@/lib/server/access/permissions";
import { batches } from "@/lib/server/database/batches";
import { db, type Transaction } from "@/lib/server/database/client";
import type { Prisma, RunStatus } from "@/lib/server/database/generated/client";
import { countChange } from "@/lib/server/health/change-count";
import { withMentionsFor } from "@/lib/server/ownership/mentions";
import { openLog, sealLog } from "./logs";

export type EventData =
  | Readonly<{ kind: "status"; status: RunStatus; by?: string; note?: string }>
  | Readonly<{
      kind: "review";
      action: "approved" | "withdrew" | "requested-changes" | "lifted" | "dismissed";
      by: string;
      note?: string;
    }>
  | JobEvent
  | Readonly<{ kind: "decision"; decision: Decision; by: string }>
  | Readonly<{ kind: "note"; by: string; note: string }>
  | Readonly<{ kind: "comment"; by: string; note: string }>
  /** `elsewhere` names the run's files and variables that other runs had too. */
  | Readonly<{ kind: "purge"; by: string; elsewhere: readonly string[] }>;

export type RunEvent = EventData & Readonly<{ id: number; at: string }>;

export async function recordEvents(
  tx: Transaction,
  runId: string,
  events: readonly (EventData & Readonly<{ at?: Date }>)[],
): Promise<void> {
  await tx.runEvent.createMany({ data: events.map(({ at, ...data }) => ({ runId, at, data: sealLog(data) })) });
  if (!events.some(({ kind }) => ["status", "review", "note"].includes(kind))) return;
  const { workspaceId } = await tx.run.findUniqueOrThrow({ where: { id: runId }, select: { workspaceId: true } });
  await countChange(tx, { id: workspaceId });
}

export async function listEvents(grant: Grant<"run.read">, afterId = 0, take?: number): Promise<RunEvent[]> {
  const rows = await db().runEvent.findMany({
    where: { runId: grant.run.id, id: { gt: afterId } },
    orderBy: { id: "asc" },
    take,
  });
  const events = rows.map(({ id, at, data }) => ({ id, at: at.toISOString(), ...openLog(grant, data) }));
  return withMentionsFor(grant.actor, events);
}

/** Logs a note on each of many runs at once. The caller counts the change. */
export async function recordNotes(
  tx: Transaction,
  by: string,
  notes: readonly (readonly [runId: string, note: string])[],
): Promise<void> {
  for (const batch of batches(notes))
    await tx.runEvent.createMany({ data: batch.map(([runId, note]) => ({ runId, data: { kind: "note", by, note } })) });
}

/** Logs a note on each waiting run of these workspaces, so that their pages follow. */
export async function noteOnWaitingRuns(
  tx: Transaction,
  workspace: Prisma.WorkspaceWhereInput,
  by: string,
  note: string,
): Promise<void> {
  const runs = await tx.run.findMany({ where: { workspace, status: "planned" }, select: { id: true } });
  await recordNotes(
    tx,
    by,
    runs.map(({ id }) => [id, note]),
  );
  if (runs.length > 0) await countChange(tx, workspace);
}

/** For a change to the workspace that bears on whether its waiting runs may be applied. */
export const tellWaitingRuns = (
  tx: Transaction,
  { workspace, actor }: Grant<WorkspacePermission>,
  note: string,
): Promise<void> => noteOnWaitingRuns(tx, { id: workspace.id }, actor.email, note);
