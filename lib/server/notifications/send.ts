import { explainNetworkFailure } from "@/lib/network/failures";
import * as http from "@/lib/network/http";
import type { Webhook } from "@/lib/server/database/generated/client";
import { unsealJson } from "@/lib/server/storage/vault";
import { letterOf, messageBody, signatureHeaders } from "./bodies";
import { sendEmail } from "./email";
import type { DeliveryResult, Notification } from "./messages";

const SEND_SECONDS = 10;

export type Target = Readonly<{ url: string; secret: string }>;
export type EmailTarget = Readonly<{ to: readonly string[] }>;

function outcomeOf({ ok, status, headers }: Response): string {
  if (ok) return "took the message";
  if (headers.has("location")) return "points to another address, and redirects are not followed";
  if (status === 404 || status === 410) return "knows no such address";
  return status >= 500 ? "had a fault of its own" : "refused the message";
}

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
    const response = await http.send(url, {
      method: "POST",
      headers: { "Content-Type": "application/json", "User-Agent": "Plandock", ...signatureHeaders(secret, id, body) },
      body,
      redirect: "manual",
      signal: AbortSignal.timeout(SEND_SECONDS * 1000),
    });
    await response.body?.cancel();
    const detail = `It ${outcomeOf(response)} (HTTP ${response.status}).`;
    return { at, delivered: response.ok, detail };
  } catch (error) {
    const detail =
      (error as Error).name === "TimeoutError"
        ? `It did not answer in ${SEND_SECONDS} seconds.`
        : explainNetworkFailure("It", error);
    return { at, delivered: false, detail };
  }
}
