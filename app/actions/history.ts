"use server";
import { z } from "zod";
import { restoreSchema, revertSchema } from "@/lib/jobs/operation";
import { adoptUnmanaged } from "@/lib/server/adoption/adopt";
import { evaluateExpression, expressionSchema } from "@/lib/server/console/console";
import { requestDriftCheck, scheduleDriftChecks, scheduleSchema } from "@/lib/server/drift/drift";
import { revertTo } from "@/lib/server/history/revert";
import { restoreSnapshot } from "@/lib/server/snapshots/restore-runs";
import { deleteSnapshot, requestSnapshot } from "@/lib/server/snapshots/snapshots";
import { addressChangeSchema, changeAddress, resolveDrift } from "@/lib/server/state-edits/state-runs";
import { action, newRunAction, nothing, settingsAction } from "./action";

export const revertAction = newRunAction(
  "workspace.plan",
  revertSchema.pick({ serial: true }).extend({ snapshotIds: z.array(z.string()).max(200).default([]) }),
  (grant, { serial, snapshotIds }) => revertTo(grant, serial, snapshotIds),
);

export const changeAddressAction = newRunAction("workspace.plan", addressChangeSchema, changeAddress);

export const evaluateAction = action(
  "workspace.plan",
  z.object({ expression: expressionSchema }),
  (grant, { expression }) => evaluateExpression(grant, expression),
);

export const adoptAction = action(
  "workspace.adopt",
  z.object({
    objectIds: z.array(z.string()).min(1, "Pick something to adopt.").max(200, "Adopt at most 200 objects at a time."),
  }),
  (grant, { objectIds }) => adoptUnmanaged(grant, objectIds),
);

export const checkDriftAction = action("workspace.plan", nothing, requestDriftCheck);

export const resolveDriftAction = newRunAction(
  "workspace.plan",
  z.object({ way: z.enum(["repair", "accept"]) }),
  (grant, { way }) => resolveDrift(grant, way),
);

export const scheduleDriftAction = settingsAction(
  "workspace.settings",
  z.object({ minutes: scheduleSchema }),
  (grant, { minutes }) => scheduleDriftChecks(grant, minutes),
);

export const takeSnapshotAction = action(
  "workspace.snapshot",
  restoreSchema.pick({ address: true }),
  (grant, { address }) => requestSnapshot(grant, address),
);

export const deleteSnapshotAction = action(
  "workspace.snapshot",
  restoreSchema.pick({ snapshotId: true }),
  (grant, { snapshotId }) => deleteSnapshot(grant, snapshotId),
);

export const restoreSnapshotAction = newRunAction("workspace.plan", restoreSchema, restoreSnapshot);
