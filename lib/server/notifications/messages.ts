import { createHmac } from "node:crypto";
import type { RunStatus, WebhookFormat } from "@/lib/server/database/generated/enums";

const SLACK_TEXT_LIMIT = 500;

export const SECRET_PREFIX = "whsec_";

const HEADLINES = {
  "run.needs-approval": "needs approval",
  "run.applied": "was applied",
  "run.approved": "was approved, to be applied elsewhere",
  "run.failed": "failed",
};

export const EVENTS: Partial<Record<RunStatus, keyof typeof HEADLINES>> = {
  planned: "run.needs-approval",
  applied: "run.applied",
  approved: "run.approved",
  failed: "run.failed",
};

type RunFacts = Readonly<{
  id: string;
  url: string;
  workspace: string;
  number: number;
  message: string;
  commit: string | null;
  importedFrom: string | null;
  createdBy: string;
  approvedBy: readonly string[];
  summary: Readonly<{ add: number; change: number; destroy: number }> | null;
  /** The summary of the first error. */
  error: string | null;
}>;

/** `addresses` have drifted in a way that no earlier message told of. */
type DriftFacts = Readonly<{ workspace: string; url: string; addresses: readonly string[] }>;

/** The body of a JSON webhook. */
export type Notification = Readonly<
  { timestamp: string } & (
    | { type: keyof typeof HEADLINES; data: RunFacts }
    | { type: "workspace.drifted"; data: DriftFacts }
    | { type: "test" }
  )
>;

export type DeliveryResult = Readonly<{ at: string; delivered: boolean; detail: string }>;

/** These three signs are how Slack's text starts a mention or a link. */
const escapeSlack = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** On one line and in code, since look-alikes of Slack also act on a bare `@channel` and on Markdown links. */
const quoted = (text: string): string =>
  `\`${escapeSlack(text.slice(0, SLACK_TEXT_LIMIT).replace(/\s+/g, " ").replaceAll("`", "'"))}\``;

function slackText(notification: Notification): string {
  if (notification.type === "test") return "This is a test from Plandock.";
  if (notification.type === "workspace.drifted") {
    const { url, workspace, addresses } = notification.data;
    return `<${url}|${escapeSlack(workspace)}> has drifted.\n${quoted(addresses.join(", "))}`;
  }
  const { url, workspace, number, message, createdBy, summary, error } = notification.data;
  return [
    `<${url}|${escapeSlack(workspace)}, run ${number}> by ${escapeSlack(createdBy)} ${HEADLINES[notification.type]}.`,
    message && quoted(message),
    error
      ? `Error: ${quoted(error)}`
      : summary && `${summary.add} to add, ${summary.change} to change, ${summary.destroy} to destroy.`,
  ]
    .filter(Boolean)
    .join("\n");
}

export const messageBody = (format: WebhookFormat, notification: Notification): string =>
  JSON.stringify(format === "slack" ? { text: slackText(notification), unfurl_links: false } : notification);

/** As https://www.standardwebhooks.com specifies, so that a receiver can check it with a library. */
export function signatureHeaders(secret: string, id: string, body: string): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const key = Buffer.from(secret.slice(SECRET_PREFIX.length), "base64");
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
}
