import { db } from "@/lib/server/database/client";
import { send } from "@/lib/server/notifications/send";
import { type Lease, underLease } from "@/lib/server/queue/leases";
import type { HeldLease } from "./held-lease";

export const RETRY_SECONDS = [5, 60, 5 * 60, 30 * 60, 2 * 3600, 8 * 3600];

export async function deliver({ lease }: HeldLease<Lease>): Promise<void> {
  const { id, attempts, message, webhookId } = lease;
  const lastResult = await send(await db().webhook.findUniqueOrThrow({ where: { id: webhookId! } }), id, message!);
  const wait = lastResult.delivered ? undefined : RETRY_SECONDS.at(attempts - 1);
  await underLease(lease, async (tx) => {
    await tx.webhook.update({ where: { id: webhookId! }, data: { lastResult } });
    if (!wait) return tx.queuedJob.delete({ where: { id } });
    return tx.queuedJob.update({ where: { id }, data: { leaseId: null, dueAt: new Date(Date.now() + wait * 1000) } });
  });
}
