import type { Operation } from "@/lib/jobs/operation";
import type { Restore, RunSnapshots } from "@/lib/jobs/snapshots";
import { db } from "@/lib/server/database/client";
import type { Run } from "@/lib/server/database/generated/client";

export const restoresOf = (operation: Operation | null | undefined): readonly Restore[] =>
  (operation && "restores" in operation && operation.restores) || [];

/** Another workspace's snapshot gets the answer that one which never existed does. */
export async function whyNotRestorable(workspaceId: string, restores: readonly Restore[]): Promise<string | undefined> {
  if (new Set(restores.map(({ address }) => address)).size < restores.length)
    return "Choose one snapshot for each volume.";
  for (const { snapshotId: id } of restores)
    if (!(await db().snapshot.count({ where: { id, workspaceId, status: "ready" } })))
      return "This workspace has no such snapshot. It may have expired, or been deleted.";
}

export async function snapshotsOf({ id: runId, options, operation }: Run): Promise<RunSnapshots> {
  const taken = await db().snapshot.findMany({
    where: { runId, status: "ready", reason: "erased", wasDeposed: false },
    orderBy: { createdAt: "asc" },
  });
  return {
    scope: options.snapshots ?? "erased",
    restores: restoresOf(operation),
    taken: taken.map(({ id, address }) => ({ snapshotId: id, address })),
  };
}
