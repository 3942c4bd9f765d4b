import type { Webhook } from "@/lib/server/database/generated/client";
import { unsealJson } from "@/lib/server/storage/vault";
import { letterOf, messageBody, signatureHeaders } from "./bodies";
import { sendEmail } from "./email";
import type { DeliveryResult, Notification } from "./messages";

const SEND_SECONDS = 10;

export type Target = Readonly<{ url: string; secret: string }>;
export type EmailTarget = Readonly<{ to: readonly string[] }>;

/** The result never quotes the URL, which for Slack is the secret, nor the receiver's reply. */
export async function send(
  { format, sealedTarget }: Webhook,
  id: string,
  notification: Notification,
): Promise<DeliveryResult> {
  if (format === "email") return sendEmail(id, { ...unsealJson<EmailTarget>(sealedTarget), ...letterOf(notification) });
  const { url, secret } = unsealJson<Target>(sealedTarget);
  const body = messageBody(format, notification);
  const at = new Date().toISOString();
  try {
    const response = await fetch(url, {
      method: "POST",
      headers: { "Content-Type": "application/json", "User-Agent": "Plandock", ...signatureHeaders(secret, id, body) },
      body,
      redirect: "manual",
      signal: AbortSignal.timeout(SEND_SECONDS * 1000),
    });
    await response.body?.cancel();
    const advice = response.headers.has("location") && !response.ok ? " Redirects are not followed." : "";
    return { at, delivered: response.ok, detail: `It answered HTTP ${response.status}.${advice}` };
  } catch (error) {
    const { name, cause } = error as Error & { cause?: NodeJS.ErrnoException };
    const detail =
      name === "TimeoutError"
        ? `It did not answer in ${SEND_SECONDS} seconds.`
        : `It could not be reached${cause?.code ? ` (${cause.code})` : ""}.`;
    return { at, delivered: false, detail };
  }
}
