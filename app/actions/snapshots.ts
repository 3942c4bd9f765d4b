"use server";
import { restoreSchema } from "@/lib/jobs/operation";
import { restoreSnapshot } from "@/lib/server/snapshots/restore-runs";
import { deleteSnapshot, requestSnapshot } from "@/lib/server/snapshots/snapshots";
import { action, newRunAction } from "./action";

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
