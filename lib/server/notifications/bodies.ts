import { createHmac } from "node:crypto";
import { phraseText } from "@/lib/review/summary/phrase";
import type { Letter, Notification } from "./messages";
import { linesOf, type Style } from "./wording";

export const SECRET_PREFIX = "whsec_";

/** These three signs are how Slack's text starts a mention or a link. */
const escapeSlack = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

/** In code, since look-alikes of Slack also act on a bare `@channel` and on Markdown links. */
const slackCode = (line: string): string => `\`${escapeSlack(line.replaceAll("`", "'"))}\``;

const slack: Style = {
  escape: escapeSlack,
  quote: slackCode,
  name: slackCode,
  link: (url, label) => `<${url}|${escapeSlack(label)}>`,
};

const plain: Style = {
  escape: (text) => text,
  quote: (line) => `“${line}”`,
  name: (text) => text,
  link: (_url, label) => label,
};

function asJson(notification: Notification): unknown {
  if (!("data" in notification) || !("number" in notification.data)) return notification;
  const sentences = notification.data.sentences?.map((phrase) => phraseText(phrase));
  return { ...notification, data: { ...notification.data, sentences } };
}

export const messageBody = (format: "json" | "slack", notification: Notification): string =>
  JSON.stringify(
    format === "slack" ? { text: linesOf(notification, slack).join("\n"), unfurl_links: false } : asJson(notification),
  );

export function letterOf(notification: Notification): Letter {
  const [headline, ...lines] = linesOf(notification, plain);
  const link = "data" in notification ? notification.data.url : "";
  const text = [headline, lines.join("\n"), link].filter(Boolean).join("\n\n");
  return { subject: headline.replace(/\.$/, ""), text };
}

/** As https://www.standardwebhooks.com specifies, so that a receiver can check it with a library. */
export function signatureHeaders(secret: string, id: string, body: string): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const key = Buffer.from(secret.slice(SECRET_PREFIX.length), "base64");
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
}
