// A webhook only says "look now". Its body is read for the signature alone, and what is planned is what is then fetched.
import { createHmac, timingSafeEqual } from "node:crypto";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction } from "@/lib/server/database/client";
import { refuse } from "@/lib/server/errors";
import { settings } from "@/lib/server/settings";
import { keyedHash, randomToken, seal, unseal } from "@/lib/server/storage/vault";
import { requireConnection } from "./connections";
import { lookNow } from "./polling";

/** GitHub sends no more. */
const MOST_BYTES = 25 * 2 ** 20;

export const webhookUrl = (repositoryId: string): string => `${settings().url}/api/git/${repositoryId}`;

/** Returns the secret, which takes the place of any earlier one and is never shown again. */
export const makeWebhookSecret = (grant: Grant<"workspace.settings">): Promise<string> =>
  transaction(async (tx) => {
    const { id, url } = (await requireConnection(grant.workspace.id, tx)).repository;
    const secret = randomToken();
    await tx.repository.update({ where: { id }, data: { sealedWebhookSecret: seal(secret), calledAt: null } });
    await audit(tx, grant, "git.webhook-secret", url);
    return secret;
  });

const isSame = (given: string | null, wanted: string): boolean =>
  given !== null && timingSafeEqual(Buffer.from(keyedHash(given)), Buffer.from(keyedHash(wanted)));

async function isSigned({ headers, body }: Request, secret: string): Promise<boolean> {
  // GitLab sends the secret itself.
  if (isSame(headers.get("x-gitlab-token"), secret)) return true;
  const hmac = createHmac("sha256", secret);
  let bytes = 0;
  for await (const chunk of (body ?? []) as AsyncIterable<Uint8Array>) {
    if ((bytes += chunk.length) > MOST_BYTES) refuse("too-large", "A webhook's body can be at most 25 MB.");
    hmac.update(chunk);
  }
  const signature = hmac.digest("hex");
  return (
    isSame(headers.get("x-hub-signature-256"), `sha256=${signature}`) ||
    ["x-gitea-signature", "x-forgejo-signature"].some((name) => isSame(headers.get(name), signature))
  );
}

export async function receiveWebhook(id: string, request: Request): Promise<void> {
  const sealed = (await db().repository.findUnique({ where: { id } }))?.sealedWebhookSecret;
  if (!sealed || !(await isSigned(request, String(unseal(sealed)))))
    refuse("forbidden", "That is not signed with the secret of this repository's webhook.");
  await transaction(async (tx) => {
    await tx.repository.updateMany({ where: { id }, data: { calledAt: new Date() } });
    await lookNow(tx, id);
  });
}
