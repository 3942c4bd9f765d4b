import { createHmac } from "node:crypto";
import type { UndoReport } from "@/lib/engine/release/undo-report";
import type { RunStatus, WebhookFormat } from "@/lib/server/database/generated/enums";

const SLACK_TEXT_LIMIT = 500;
const SLACK_OBJECTS = 10;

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
  /** After an undo. `reasons` are the run's errors, without what any container printed. */
  undo?: (UndoReport & Readonly<{ reasons: readonly string[] }>) | null;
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

/** What is wrong comes first, then what runs. The rest is only counted. */
function undoLines({ reasons, objects }: NonNullable<RunFacts["undo"]>): string[] {
  const isWrong = ({ outcome, isWell }: (typeof objects)[number]): boolean =>
    isWell === false || ["failed", "kept", "gone"].includes(outcome);
  const told = [...objects.filter(isWrong), ...objects.filter((one) => !isWrong(one) && one.runs)].slice(
    0,
    SLACK_OBJECTS,
  );
  const rest = objects.length - told.length;
  return [
    ...reasons.map(quoted),
    ...told.map(({ text }) => quoted(text)),
    rest > 0 ? `The run's page has ${rest} more.` : "",
  ];
}

function slackText(notification: Notification): string {
  if (notification.type === "test") return "This is a test from Plandock.";
  if (notification.type === "workspace.drifted") {
    const { url, workspace, addresses } = notification.data;
    return `<${url}|${escapeSlack(workspace)}> has drifted.\n${quoted(addresses.join(", "))}`;
  }
  const { url, workspace, number, message, createdBy, summary, error, undo } = notification.data;
  const counts = summary && `${summary.add} to add, ${summary.change} to change, ${summary.destroy} to destroy.`;
  const headline = undo ? `was ${undo.isWhole ? "" : "only partly "}undone` : HEADLINES[notification.type];
  return [
    `<${url}|${escapeSlack(workspace)}, run ${number}> by ${escapeSlack(createdBy)} ${headline}.`,
    message && quoted(message),
    ...(undo ? undoLines(undo) : [error ? `Error: ${quoted(error)}` : counts]),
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
