import { db } from "@/lib/server/database/client";
import { log } from "@/lib/server/log";
import { sendEmail } from "@/lib/server/notifications/email";
import { send } from "@/lib/server/notifications/send";
import { type Lease, underLease } from "@/lib/server/queue/leases";
import { unsealJson } from "@/lib/server/storage/vault";
import type { HeldLease } from "./held-lease";

export const RETRY_SECONDS = [5, 60, 5 * 60, 30 * 60, 2 * 3600, 8 * 3600];

export async function deliver({ lease }: HeldLease<Lease>): Promise<void> {
  const { id, attempts, message, webhookId, sealedEmail } = lease;
  const lastResult = webhookId
    ? await send(await db().webhook.findUniqueOrThrow({ where: { id: webhookId } }), id, message!)
    : await sendEmail(id, unsealJson(sealedEmail!));
  // An email to a person has no target on whose row to show this.
  if (!webhookId && !lastResult.delivered)
    log().warn({ attempts, cause: lastResult.detail }, "Could not send an email");
  const wait = lastResult.delivered ? undefined : RETRY_SECONDS.at(attempts - 1);
  await underLease(lease, async (tx) => {
    if (webhookId) await tx.webhook.update({ where: { id: webhookId }, data: { lastResult } });
    if (!wait) return tx.queuedJob.delete({ where: { id } });
    return tx.queuedJob.update({ where: { id }, data: { leaseId: null, dueAt: new Date(Date.now() + wait * 1000) } });
  });
}
