import { z } from "zod";
import { endpoint } from "@/app/api/v1/endpoint";
import { restoreSchema } from "@/lib/jobs/operation";
import { restoreSnapshot } from "@/lib/server/snapshots/restore-runs";
import { deleteSnapshot, listSnapshots, requestSnapshot } from "@/lib/server/snapshots/snapshots";

const { address, snapshotId } = restoreSchema.shape;
const made = z.object({ id: z.string() });

const snapshot = z.object({
  id: z.string(),
  address: z.string(),
  status: z.enum(["queued", "taking", "ready", "failed"]),
  reason: z.enum(["erased", "replaced", "asked", "undone"]),
  bytes: z.number().nullable(),
  failure: z.string().nullable(),
  run: z.object({ id: z.string(), number: z.int() }).nullable(),
  createdAt: z.iso.datetime(),
  expiresAt: z.iso.datetime().nullable(),
});

export const snapshotEndpoints = [
  endpoint({
    method: "GET",
    path: "/workspaces/:workspace/snapshots",
    summary: "List the snapshots of a workspace's volumes, newest first",
    permission: "workspace.read",
    query: z.object({ address: address.optional() }),
    response: z.array(snapshot),
    paged: true,
    handle: ({ grant, query, page }) => listSnapshots(grant, { ...query, page }),
  }),
  endpoint({
    method: "POST",
    path: "/workspaces/:workspace/snapshots",
    summary: "Have a snapshot taken of a volume, while its users keep running",
    permission: "workspace.snapshot",
    body: z.strictObject({ address }),
    status: 202,
    response: made,
    handle: ({ grant, body }) => requestSnapshot(grant, body.address),
  }),
  endpoint({
    method: "DELETE",
    path: "/workspaces/:workspace/snapshots/:snapshotId",
    summary: "Delete a snapshot that no waiting or running run needs",
    permission: "workspace.snapshot",
    query: z.object({ snapshotId }),
    status: 204,
    handle: ({ grant, query }) => deleteSnapshot(grant, query.snapshotId),
  }),
  endpoint({
    method: "POST",
    path: "/workspaces/:workspace/restores",
    summary: "Plan a run that restores a snapshot into the volume at an address",
    permission: "workspace.plan",
    body: z.strictObject({ snapshotId, address }),
    status: 201,
    response: made,
    handle: ({ grant, body }) => restoreSnapshot(grant, body),
  }),
];
