import { plandock } from "@/lib/server/access/authorize";
import { db, type Transaction, transaction } from "@/lib/server/database/client";
import type { RunStatus } from "@/lib/server/database/generated/client";
import { settings } from "@/lib/server/settings";
import { EVENTS, type Notification } from "./messages";
import { send, SEND_SECONDS } from "./send";

const RETRY_SECONDS = [5, 60, 5 * 60, 30 * 60, 2 * 3600, 8 * 3600];

const secondsFromNow = (seconds: number): Date => new Date(Date.now() + seconds * 1000);

/** Only writes rows, in the transaction that changes the status: no message is lost, and no receiver holds a run up. */
export async function queueNotifications(tx: Transaction, id: string, status: RunStatus): Promise<void> {
  const type = EVENTS[status];
  if (!type) return;
  const { workspace, number, commit, createdBy, approvedBy, summary, ...run } = await tx.run.findUniqueOrThrow({
    where: { id },
    include: { workspace: true, createdBy: true },
  });
  const message: Notification = {
    type,
    timestamp: new Date().toISOString(),
    data: {
      id,
      url: `${settings().url}/runs/${id}`,
      workspace: workspace.name,
      number,
      message: run.message,
      commit,
      importedFrom: run.externalTool,
      createdBy: (createdBy ?? plandock).email,
      approvedBy,
      summary: summary && { add: summary.add, change: summary.change, destroy: summary.destroy },
      error: run.diagnostics.find(({ severity }) => severity === "error")?.summary ?? null,
    },
  };
  await queueMessage(tx, workspace.id, message);
}

export async function queueMessage(tx: Transaction, workspaceId: string, message: Notification): Promise<void> {
  const webhooks = await tx.webhook.findMany({ where: { OR: [{ workspaceId: null }, { workspaceId }] } });
  await tx.delivery.createMany({ data: webhooks.map((webhook) => ({ webhookId: webhook.id, message })) });
}

/** Takes a delivery that is due, if there is one, and returns the work of trying it. */
export async function takeDelivery(): Promise<(() => Promise<void>) | undefined> {
  const delivery = await db().delivery.findFirst({
    where: { dueAt: { lte: new Date() } },
    orderBy: { dueAt: "asc" },
    include: { webhook: true },
  });
  if (!delivery) return undefined;
  const { id, attempts, message, webhook } = delivery;
  // Should this worker die, the delivery falls due again.
  const { count } = await db().delivery.updateMany({
    where: { id, attempts },
    data: { attempts: attempts + 1, dueAt: secondsFromNow(SEND_SECONDS * 3) },
  });
  if (count === 0) return undefined;

  return async () => {
    const lastResult = await send(webhook, id, message);
    const wait = lastResult.delivered ? undefined : RETRY_SECONDS.at(attempts);
    await transaction(async (tx) => {
      await tx.webhook.updateMany({ where: { id: webhook.id }, data: { lastResult } });
      if (wait) await tx.delivery.updateMany({ where: { id }, data: { dueAt: secondsFromNow(wait) } });
      else await tx.delivery.deleteMany({ where: { id } });
    });
  };
}
