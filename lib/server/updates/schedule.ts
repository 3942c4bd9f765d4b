import { z } from "zod";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import { editSetting, type Setting, versionOf } from "@/lib/server/editing";
import { enqueue } from "@/lib/server/queue/jobs";

export const UPDATE_SCHEDULES = new Map([
  [0, "Only on demand"],
  [1, "Every hour"],
  [6, "Every 6 hours"],
  [24, "Every day"],
]);

export const updateScheduleSchema = z.coerce
  .number()
  .refine((hours) => UPDATE_SCHEDULES.has(hours), "Choose one of the schedules.");

/** `waits` has the time before which a registry has asked not to be called again. */
type Schedule = Readonly<{ everyHours: number; checkedAt?: string; waits?: Readonly<Record<string, string>> }>;

const name = "image-updates";

export async function readSchedule(tx: Transaction = db()): Promise<Schedule> {
  const setting = await tx.setting.findUnique({ where: { name } });
  return setting ? JSON.parse(setting.value) : { everyHours: 6 };
}

export async function amendSchedule(tx: Transaction, changes: Partial<Schedule>): Promise<void> {
  const value = JSON.stringify({ ...(await readSchedule(tx)), ...changes });
  await tx.setting.upsert({ where: { name }, create: { name, value }, update: { value } });
}

export const isChecking = async (tx: Transaction = db()): Promise<boolean> =>
  (await tx.queuedJob.count({ where: { kind: "updates" } })) > 0;

/** One check serves every workspace, so there is never a second. */
async function queueCheck(tx: Transaction): Promise<void> {
  if (!(await isChecking(tx))) await enqueue(tx, { kind: "updates", lane: "" });
}

export const requestUpdateCheck = (_grant: Grant<"server.check-updates">): Promise<void> => transaction(queueCheck);

export const queueDueUpdateCheck = (): Promise<void> =>
  transaction(async (tx) => {
    const { everyHours, checkedAt } = await readSchedule(tx);
    const isDue = !checkedAt || Date.now() >= Date.parse(checkedAt) + everyHours * 3_600_000;
    if (everyHours > 0 && isDue) await queueCheck(tx);
  });

export const scheduleSetting: Setting<number> = {
  what: "The schedule",
  load: async (tx) => (await readSchedule(tx)).everyHours,
  version: (hours) => versionOf([name, hours]),
};

export async function scheduleUpdateChecks(grant: Grant<"server.settings">, everyHours: number): Promise<void> {
  await editSetting(grant, scheduleSetting, {
    write: (tx) => amendSchedule(tx, { everyHours }),
    onChange: (tx) => audit(tx, grant, "updates.schedule", UPDATE_SCHEDULES.get(everyHours)),
  });
}
