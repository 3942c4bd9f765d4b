import { randomBytes, randomUUID } from "node:crypto";
import { z } from "zod";
import type { Grant } from "@/lib/server/access/authorize";
import { emailSchema } from "@/lib/server/accounts/users";
import { audit } from "@/lib/server/audit/audit";
import type { AuditAction } from "@/lib/server/audit/sentences";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { Webhook, Workspace } from "@/lib/server/database/generated/client";
import { editSetting, loadUnchanged, type Saved, type Setting, versionOf } from "@/lib/server/editing";
import { refuse } from "@/lib/server/errors";
import { settings } from "@/lib/server/settings";
import { sealJson, unsealJson } from "@/lib/server/storage/vault";
import { SECRET_PREFIX } from "./bodies";
import { allKinds, type MessageKind } from "./kinds";
import type { DeliveryResult } from "./messages";
import { type EmailTarget, send, type Target } from "./send";

type Admin = Grant<"server.settings">;

const MOST_RECIPIENTS = 50;

export const kindsSchema = z.array(z.enum(allKinds)).min(1, "Choose at least one kind of message.");

const common = {
  name: z.string().trim().min(1, "Give it a name.").max(100),
  kinds: kindsSchema,
  /** Empty for every workspace. */
  workspace: z.string().default(""),
};

export const webhookSchema = z.discriminatedUnion("format", [
  z.object({
    ...common,
    format: z.enum(["json", "slack"]),
    url: z
      .url({ protocol: /^https?$/, error: "The URL must start with https:// or http://.", abort: true })
      .max(2000)
      .refine(
        (url) => !new URL(url).username && !new URL(url).password,
        "The URL cannot hold a user name or password.",
      ),
  }),
  z.object({
    ...common,
    format: z.literal("email"),
    to: z
      .string()
      .transform((text) => text.split(/[\s,;]+/).filter(Boolean))
      .pipe(
        z
          .array(emailSchema)
          .min(1, "Give at least one email address.")
          .max(MOST_RECIPIENTS, `A target can have up to ${MOST_RECIPIENTS} addresses.`),
      ),
  }),
]);

/** `recipient` is a URL's host, or the email addresses. */
export type WebhookListing = Pick<Webhook, "id" | "name" | "format" | "kinds" | "lastResult"> &
  Readonly<{ recipient: string; workspace?: string; waiting: number; version: string }>;

const recipientOf = (target: Target | EmailTarget): string =>
  "to" in target ? target.to.join(", ") : new URL(target.url).host;

const versionOfTarget = ({ sealedTarget, kinds }: Webhook): string =>
  versionOf([versionOf(sealedTarget), kinds.toSorted()]);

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
    const { id, name, format, kinds, lastResult, sealedTarget, workspace, _count } = webhook;
    return {
      id,
      name,
      format,
      kinds,
      lastResult,
      recipient: recipientOf(unsealJson(sealedTarget)),
      workspace: workspace?.name,
      waiting: _count.deliveries,
      version: versionOfTarget(webhook),
    };
  });
}

/** Returns the signing secret, which is never shown again. Only a JSON webhook has a use for one. */
export async function addWebhook(grant: Admin, form: z.output<typeof webhookSchema>): Promise<string | undefined> {
  const { name, format, kinds, workspace: only } = form;
  if (format === "email" && !settings().smtp)
    refuse(
      "conflict",
      "No mail server is set up. Set PLANDOCK_SMTP_HOST and PLANDOCK_SMTP_FROM, and restart Plandock.",
    );
  const secret = SECRET_PREFIX + randomBytes(32).toString("base64");
  const target = form.format === "email" ? { to: form.to } : { url: form.url, secret };
  return transaction(async (tx) => {
    const workspace = only
      ? ((await tx.workspace.findUnique({ where: { name: only } })) ??
        refuse("not-found", "There is no such workspace."))
      : undefined;
    await tx.webhook.create({
      data: { name, format, kinds, sealedTarget: sealJson(target), workspaceId: workspace?.id },
    });
    await audit(tx, { ...grant, workspace }, "webhook.create", `${name} at ${recipientOf(target)}`);
    return format === "json" ? secret : undefined;
  });
}

export const chooseKinds = (grant: Admin, id: string, kinds: readonly MessageKind[]): Promise<Saved> =>
  editSetting(grant, targetOf(id), {
    write: (tx) => tx.webhook.update({ where: { id }, data: { kinds } }),
    onChange: (tx, { name, workspace }) =>
      audit(tx, { ...grant, workspace: workspace ?? undefined }, "webhook.change", `${name}: ${kinds.join(", ")}`),
  });

async function auditedWebhook(tx: Transaction, grant: Admin, id: string, action: AuditAction): Promise<Webhook> {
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
