import { randomBytes, randomUUID } from "node:crypto";
import { z } from "zod";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import { type Webhook, WebhookFormat, type Workspace } from "@/lib/server/database/generated/client";
import { loadUnchanged, type Setting, versionOf } from "@/lib/server/editing";
import { refuse } from "@/lib/server/errors";
import { sealJson, unsealJson } from "@/lib/server/storage/vault";
import { type DeliveryResult, SECRET_PREFIX } from "./messages";
import { send, type Target } from "./send";

type Admin = Grant<"server.settings">;

export const webhookSchema = z.object({
  name: z.string().trim().min(1, "Give it a name.").max(100),
  format: z.enum(WebhookFormat),
  url: z
    .url({ protocol: /^https?$/, error: "The URL must start with https:// or http://.", abort: true })
    .max(2000)
    .refine((url) => !new URL(url).username && !new URL(url).password, "The URL cannot hold a user name or password."),
  /** Empty for every workspace. */
  workspace: z.string().default(""),
});

export type WebhookListing = Pick<Webhook, "id" | "name" | "format" | "lastResult"> &
  Readonly<{ host: string; workspace?: string; waiting: number; version: string }>;

const versionOfTarget = ({ sealedTarget }: Webhook): string => versionOf(sealedTarget);

const targetOf = (id: string): Setting<Webhook & Readonly<{ workspace: Workspace | null }>> => ({
  what: "That target",
  load: async (tx) =>
    (await tx.webhook.findUnique({ where: { id }, include: { workspace: true } })) ??
    refuse("outdated", "That target has been removed."),
  version: versionOfTarget,
});

export async function listWebhooks(_grant: Admin): Promise<WebhookListing[]> {
  const webhooks = await db().webhook.findMany({
    include: { workspace: true, _count: { select: { deliveries: true } } },
    orderBy: { createdAt: "asc" },
  });
  return webhooks.map((webhook) => {
    const { id, name, format, lastResult, sealedTarget, workspace, _count } = webhook;
    return {
      id,
      name,
      format,
      lastResult,
      host: new URL(unsealJson<Target>(sealedTarget).url).host,
      workspace: workspace?.name,
      waiting: _count.deliveries,
      version: versionOfTarget(webhook),
    };
  });
}

/** Returns the signing secret, which is never shown again. Slack checks no signature, so has no use for it. */
export function addWebhook(
  grant: Admin,
  { name, format, url, workspace: only }: z.output<typeof webhookSchema>,
): Promise<string | undefined> {
  const secret = SECRET_PREFIX + randomBytes(32).toString("base64");
  return transaction(async (tx) => {
    const workspace = only
      ? ((await tx.workspace.findUnique({ where: { name: only } })) ??
        refuse("not-found", "There is no such workspace."))
      : undefined;
    await tx.webhook.create({
      data: { name, format, sealedTarget: sealJson({ url, secret }), workspaceId: workspace?.id },
    });
    await audit(tx, { ...grant, workspace }, "webhook.create", `${name} at ${new URL(url).host}`);
    return format === "json" ? secret : undefined;
  });
}

async function auditedWebhook(tx: Transaction, grant: Admin, id: string, action: string): Promise<Webhook> {
  const webhook = await loadUnchanged(tx, grant, targetOf(id));
  await audit(tx, { ...grant, workspace: webhook.workspace ?? undefined }, action, webhook.name);
  return webhook;
}

export function removeWebhook(grant: Admin, id: string): Promise<void> {
  return transaction(async (tx) => {
    await auditedWebhook(tx, grant, id, "webhook.remove");
    await tx.webhook.delete({ where: { id } });
  });
}

/** Sent at once and only once, as someone is waiting for the result. */
export async function testWebhook(grant: Admin, id: string): Promise<DeliveryResult> {
  const webhook = await transaction((tx) => auditedWebhook(tx, grant, id, "webhook.test"));
  const lastResult = await send(webhook, randomUUID(), { type: "test", timestamp: new Date().toISOString() });
  await db().webhook.updateMany({ where: { id }, data: { lastResult } });
  return lastResult;
}
