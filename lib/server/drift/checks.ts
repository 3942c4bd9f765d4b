import type { DriftResult } from "@/lib/jobs/drift";
import type { Transaction } from "@/lib/server/database/client";
import { countChange } from "@/lib/server/health/change-count";
import { queueMessage } from "@/lib/server/notifications/queue";
import { enqueue, hostLane } from "@/lib/server/queue/jobs";
import { type Lease, underLease } from "@/lib/server/queue/leases";
import { settings } from "@/lib/server/settings";
import { keyedHash } from "@/lib/server/storage/vault";

/** Replaces a workspace's next check, and so ends one in flight. With null minutes, there is no next check. */
export async function queueDriftCheck(tx: Transaction, driftCheckId: string, inMinutes: number | null): Promise<void> {
  await tx.queuedJob.deleteMany({ where: { driftCheckId } });
  if (inMinutes === null) return;
  const dueAt = inMinutes ? new Date(Date.now() + inMinutes * 60_000) : null;
  await enqueue(tx, { kind: "drift", driftCheckId, lane: await hostLane(tx, driftCheckId), dueAt });
}

/** Stores what a check found, and tells of what no earlier check had. An apply that ends meanwhile ends the lease. */
export function finishDriftCheck(lease: Lease, result: DriftResult): Promise<void> {
  return underLease(lease, async (tx) => {
    const where = { workspaceId: lease.driftCheckId! };
    const check = await tx.driftCheck.findUniqueOrThrow({ where, include: { workspace: true } });
    const { id, name, serial, applyingRunId } = check.workspace;
    await queueDriftCheck(tx, id, applyingRunId ? 0 : check.everyMinutes);
    // What an apply is in the middle of is no drift.
    if (applyingRunId) return;

    const changes = result.status === "drifted" ? result.changes : [];
    const hashes = changes.map(({ key, kind, rows }) => keyedHash(JSON.stringify([key, kind, rows])));
    const announced = "reason" in result ? check.announced : hashes;
    await tx.driftCheck.update({ where, data: { checkedAt: new Date(), serial, result, announced } });
    await countChange(tx, { id });

    const addresses = changes.filter((_, index) => !check.announced.includes(hashes[index])).map(({ key }) => key);
    if (addresses.length === 0) return;
    const data = { workspace: name, url: `${settings().url}/workspaces/${name}/drift`, addresses };
    await queueMessage(tx, { id }, { type: "workspace.drifted", timestamp: new Date().toISOString(), data });
  });
}

export const giveUpDriftCheck = (lease: Lease): Promise<void> =>
  finishDriftCheck(lease, { status: "failed", reason: "No worker could finish the check. The server's log says why." });

/** After an apply, what the last check found no longer holds, and neither will what one in flight finds. */
export async function recheckDrift(tx: Transaction, workspaceId: string): Promise<void> {
  const { count } = await tx.driftCheck.updateMany({ where: { workspaceId }, data: { serial: null } });
  if (count > 0) await queueDriftCheck(tx, workspaceId, 0);
}
