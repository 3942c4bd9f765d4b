import { z } from "zod";
import type { DriftResult } from "@/lib/jobs/drift";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { DriftCheck } from "@/lib/server/database/generated/client";
import { editSetting, type Setting, versionOf } from "@/lib/server/editing";
import { refuse } from "@/lib/server/errors";
import { lastApplied } from "@/lib/server/history/versions";
import { queueDriftCheck } from "./checks";

export const DRIFT_SCHEDULES = new Map([
  [0, "Only on demand"],
  [5, "Every 5 minutes"],
  [15, "Every 15 minutes"],
  [60, "Every hour"],
  [360, "Every 6 hours"],
  [1440, "Every day"],
]);

export const scheduleSchema = z.coerce
  .number()
  .refine((minutes) => DRIFT_SCHEDULES.has(minutes), "Choose one of the schedules.");

export type DriftView = Readonly<{
  everyMinutes: number;
  scheduleVersion: string;
  checking: boolean;
  /** Absent if there has been no check since the last apply. */
  last?: Readonly<{ at: string; result: DriftResult }>;
}>;

export const currentResult = (check: DriftCheck | null): DriftResult | undefined =>
  check?.serial ? (check.result ?? undefined) : undefined;

const scheduleOf = (workspaceId: string): Setting<number> => ({
  what: "The schedule",
  load: async (tx) => (await tx.driftCheck.findUnique({ where: { workspaceId } }))?.everyMinutes ?? 0,
  version: (minutes) => versionOf([workspaceId, minutes]),
});

export async function describeDrift({ workspace }: Grant<"workspace.read">): Promise<DriftView> {
  const where = { workspaceId: workspace.id };
  // Read first: a page stops asking once a check has ended, so it must then have what the check found.
  const job = await db().driftCheck.findUnique({ where }).job();
  const check = await db().driftCheck.findUnique({ where });
  const result = currentResult(check);
  const everyMinutes = check?.everyMinutes ?? 0;
  return {
    everyMinutes,
    scheduleVersion: scheduleOf(workspace.id).version(everyMinutes),
    checking: !workspace.archived && !!job && (!job.dueAt || job.dueAt <= new Date()),
    last: result && check?.checkedAt ? { at: check.checkedAt.toISOString(), result } : undefined,
  };
}

/** Checks at once, unless the schedule is being turned off. */
async function update(tx: Transaction, workspaceId: string, data: { everyMinutes?: number | null }): Promise<void> {
  await tx.driftCheck.upsert({ where: { workspaceId }, create: { workspaceId, announced: [], ...data }, update: data });
  await queueDriftCheck(tx, workspaceId, data.everyMinutes === null ? null : 0);
}

export async function requestDriftCheck({ workspace }: Grant<"workspace.plan">): Promise<void> {
  if (workspace.archived) refuse("conflict", "This workspace is archived.");
  await lastApplied(workspace);
  await transaction((tx) => update(tx, workspace.id, {}));
}

/** With 0 minutes, there is no schedule. */
export async function scheduleDriftChecks(grant: Grant<"workspace.settings">, minutes: number): Promise<void> {
  const { id } = grant.workspace;
  await editSetting(grant, scheduleOf(id), {
    async write(tx, old) {
      if (old !== minutes) await update(tx, id, { everyMinutes: minutes || null });
    },
    onChange: (tx) => audit(tx, grant, "workspace.drift-schedule", DRIFT_SCHEDULES.get(minutes)),
  });
}
