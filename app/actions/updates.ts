"use server";
import { z } from "zod";
import { skipUpdate } from "@/lib/server/updates/listing";
import { planUpdate } from "@/lib/server/updates/plan-update";
import { requestUpdateCheck, scheduleUpdateChecks, updateScheduleSchema } from "@/lib/server/updates/schedule";
import { action, nothing, settingsAction } from "./action";

const update = z.object({ id: z.int32() });

export const checkUpdatesAction = action("server.check-updates", nothing, requestUpdateCheck);

export const scheduleUpdatesAction = settingsAction(
  "server.settings",
  z.object({ hours: updateScheduleSchema }),
  (grant, { hours }) => scheduleUpdateChecks(grant, hours),
);

export const planUpdateAction = action("workspace.plan", update, async (grant, { id }) => {
  const run = await planUpdate(grant, id);
  return { runId: run?.planOnly ? undefined : run?.id };
});

export const skipUpdateAction = action(
  "workspace.plan",
  update.extend({ isSkipped: z.boolean() }),
  (grant, { id, isSkipped }) => skipUpdate(grant, id, isSkipped),
);
