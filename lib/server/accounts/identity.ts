// Whom an identity provider has signed in, and what that makes them here.
import { decodeJwt } from "jose";
import { z } from "zod";
import { explainNetworkFailure, networkFailure } from "@/lib/network/failures";
import { send } from "@/lib/network/http";
import { roles } from "@/lib/server/access/permissions";
import { audit } from "@/lib/server/audit/audit";
import { transaction } from "@/lib/server/database/client";
import { log } from "@/lib/server/log";
import type { Oidc } from "@/lib/server/settings";
import { hasOtherAdmin } from "./people";
import { createUser, emailSchema } from "./users";

const ANSWER_MS = 10_000;
const PROVIDER = { email: "Single sign-on" };

type Claims = Readonly<Record<string, unknown>>;

/** `groups` is undefined if the provider could not be asked for them, or left them out as too many. */
export type Identity = Readonly<{ sub: string; email?: string; emailVerified: boolean; groups?: readonly string[] }>;

export const discoveryUrl = ({ issuer }: Oidc): string =>
  `${issuer.replace(/\/$/, "")}/.well-known/openid-configuration`;

async function getClaims(url: string, accessToken?: string): Promise<Claims> {
  const headers = accessToken ? { Authorization: `Bearer ${accessToken}` } : undefined;
  const response = await send(url, { headers, signal: AbortSignal.timeout(ANSWER_MS) });
  if (!response.ok) throw new Error(`It answered ${response.status}.`);
  // JSON's own error would quote the reply.
  return z.record(z.string(), z.unknown()).parse(await response.json().catch(() => undefined));
}

async function askUserInfo(oidc: Oidc, accessToken: string | undefined, sub: unknown): Promise<Claims | undefined> {
  try {
    const { userinfo_endpoint: url } = await getClaims(discoveryUrl(oidc));
    const claims = typeof url === "string" ? await getClaims(url, accessToken) : { sub };
    if (claims.sub !== sub) throw new Error("It is about someone else.");
    return claims;
  } catch (error) {
    const reason = networkFailure(error) ? explainNetworkFailure("It", error) : (error as Error).message;
    log().warn({ reason }, "The single sign-on provider's UserInfo could not be read");
    return undefined;
  }
}

const textsOf = (claim: unknown): string[] => [claim].flat().filter((one) => typeof one === "string");

/** The ID token must have been verified. Okta says only in UserInfo that an email is, and Entra ID gives groups only in the token. */
export async function readIdentity(oidc: Oidc, idToken: string, accessToken?: string): Promise<Identity> {
  const token: Claims = decodeJwt(idToken);
  const info = await askUserInfo(oidc, accessToken, token.sub);
  const sources = [token, info ?? {}];
  const emailOf = ({ email }: Claims): string | undefined => emailSchema.safeParse(email).data;
  const email = sources.map(emailOf).find(Boolean);
  const verdict = sources.find((claims) => emailOf(claims) === email && "email_verified" in claims)?.email_verified;

  const { groupsClaim } = oidc;
  const holder = sources.find((claims) => groupsClaim in claims);
  const areMissing = !holder && (!info || groupsClaim in Object(token._claim_names));
  return {
    sub: String(token.sub),
    email,
    emailVerified: !!email && (oidc.trustsEmails || String(verdict) === "true"),
    groups: areMissing ? undefined : textsOf(holder?.[groupsClaim]),
  };
}

/** Gives a person the highest role of their groups, and an account if they have none. Returns why not, as a code. */
export async function followGroups(
  oidc: Oidc,
  { email, emailVerified, groups }: Identity,
): Promise<string | undefined> {
  if (!emailVerified || Object.values(oidc.groups).flat().length === 0) return undefined;
  if (!groups) return "groups_unknown";
  const role = roles.findLast((one) => oidc.groups[one].some((group) => groups.includes(group)));
  if (!role) return "in_no_group";
  await transaction(async (tx) => {
    const user =
      (await tx.user.findUnique({ where: { email: email! } })) ??
      (await createUser(tx, { actor: PROVIDER }, email!, role));
    if (user.role === role || user.disabled || (user.role === "admin" && !(await hasOtherAdmin(tx, user)))) return;
    await tx.user.update({ where: { id: user.id }, data: { role } });
    await audit(tx, { actor: PROVIDER }, "user.change-role", `${email} from ${user.role} to ${role}`);
  });
  return undefined;
}
