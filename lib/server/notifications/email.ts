import { hasOwnAuthority, trustedAuthorities } from "@/lib/network/authorities";
import { networkFailure } from "@/lib/network/failures";
import type { Transaction } from "@/lib/server/database/client";
import { enqueue } from "@/lib/server/queue/jobs";
import { settings } from "@/lib/server/settings";
import { sealJson } from "@/lib/server/storage/vault";
import type { DeliveryResult, Letter } from "./messages";

const SEND_MS = 10_000;

export type Email = Letter & Readonly<{ to: readonly string[] }>;

type SmtpFailure = Error & Readonly<{ code?: string; responseCode?: number }>;

const CAUSES: Readonly<Record<string, string>> = {
  EAUTH: "refused the user name or the password",
  EENVELOPE: "refused the sender or the recipients",
  EMESSAGE: "refused the message",
  ETIMEDOUT: `did not answer in ${SEND_MS / 1000} seconds`,
  ETLS: "does not offer TLS",
};

/** A mail server's own words can repeat the password, so only its code is passed on. */
function explain({ code = "", responseCode, message }: SmtpFailure): string {
  const isDistrusted = !responseCode && /certificate/i.test(message);
  // Nodemailer puts a code of its own on a socket's error, whose message still has the first.
  const ofSocket = responseCode ? undefined : networkFailure({ code: /\bE[A-Z_]{4,}/.exec(message)?.[0], message });
  const cause = isDistrusted
    ? "has a certificate that is not trusted"
    : (CAUSES[code] ?? ofSocket?.what ?? "could not be reached");
  return `The mail server ${cause}${responseCode ? ` (${responseCode})` : ""}.`;
}

/** `id` is the same for each attempt, so that a mailbox can tell a repeat. */
export async function sendEmail(id: string, { to, subject, text }: Email): Promise<DeliveryResult> {
  const { smtp, url } = settings();
  const at = new Date().toISOString();
  if (!smtp) return { at, delivered: false, detail: "No mail server is set up." };
  const { createTransport } = await import("nodemailer");
  const transport = createTransport({
    host: smtp.host,
    port: smtp.port,
    auth: smtp.login,
    secure: smtp.security === "tls",
    requireTLS: smtp.security === "starttls",
    ignoreTLS: smtp.security === "none",
    tls: hasOwnAuthority() ? { ca: trustedAuthorities() } : undefined,
    connectionTimeout: SEND_MS,
    greetingTimeout: SEND_MS,
    socketTimeout: SEND_MS,
    dnsTimeout: SEND_MS,
  });
  try {
    const { rejected } = await transport.sendMail({
      from: { name: "Plandock", address: smtp.from },
      to: to.map((address) => ({ name: "", address })),
      subject,
      text,
      messageId: `<${id}@${new URL(url).hostname}>`,
      headers: { "Auto-Submitted": "auto-generated" },
    });
    const but = rejected.length > 0 ? `, but not for ${rejected.join(", ")}` : "";
    return { at, delivered: true, detail: `The mail server took it${but}.` };
  } catch (error) {
    return { at, delivered: false, detail: explain(error as SmtpFailure) };
  }
}

/** To one person, if a mail server is set up. It is stored encrypted, as it may hold a link that signs them in. */
export async function queueEmail(tx: Transaction, to: string, letter: Letter): Promise<void> {
  if (!settings().smtp) return;
  await enqueue(tx, { kind: "delivery", lane: "email", sealedEmail: sealJson({ ...letter, to: [to] }) });
}
