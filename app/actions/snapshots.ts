"use server";
import { restoreSchema } from "@/lib/jobs/operation";
import { restoreSnapshot } from "@/lib/server/snapshots/restore-runs";
import { requestSnapshot } from "@/lib/server/snapshots/snapshots";
import { action, newRunAction } from "./action";

export const takeSnapshotAction = action(
  "workspace.snapshot",
  restoreSchema.pick({ address: true }),
  (grant, { address }) => requestSnapshot(grant, address),
);

export const restoreSnapshotAction = newRunAction("workspace.plan", restoreSchema, restoreSnapshot);
