import type { Actor, Grant } from "@/lib/server/access/authorize";
import { type Role, roles } from "@/lib/server/access/permissions";
import { audit, type AuditSubject } from "@/lib/server/audit/audit";
import { db, transaction } from "@/lib/server/database/client";
import type { ApiToken } from "@/lib/server/database/generated/client";
import { writeUnawaited } from "@/lib/server/database/unawaited";
import { refuse } from "@/lib/server/errors";
import { keyedHash, randomToken } from "@/lib/server/storage/vault";

const LAST_USED_PRECISION_MS = 60_000;

const DAY_MS = 24 * 3600_000;

/** With no role a token gets the highest that it may, and with no days it never expires. */
type NewToken = Readonly<{ name: string; role?: Role; days?: number }>;

export type TokenListing = Pick<ApiToken, "id" | "name" | "role" | "expiresAt" | "lastUsedAt"> &
  Readonly<{ expired: boolean }>;

/** The roles up to the highest that the person has, on the server or as a member of a workspace. */
export async function tokenRoles({ id, role }: Pick<Actor, "id" | "role">): Promise<Role[]> {
  const memberships = await db().member.findMany({ where: { userId: id, workspace: { restricted: true } } });
  const held = [role, ...memberships.map((member) => member.role)];
  return roles.slice(0, roles.findLastIndex((each) => held.includes(each)) + 1);
}

/** Returns the token's text, which is never stored. */
export async function issueToken(
  by: AuditSubject,
  owner: Pick<Actor, "id" | "email" | "role">,
  { name, role: wanted, days }: NewToken,
): Promise<string> {
  const text = `pdk_${randomToken()}`;
  const allowed = await tokenRoles(owner);
  const role = wanted ?? allowed[allowed.length - 1];
  if (!allowed.includes(role)) refuse("forbidden", `A token cannot have the ${role} role, as its owner does not.`);
  const expiresAt = days ? new Date(Date.now() + days * DAY_MS) : null;
  await transaction(async (tx) => {
    await tx.apiToken.create({ data: { name, role, expiresAt, hash: keyedHash(text), userId: owner.id } });
    await audit(tx, by, "token.create", `${name} (${role}) for ${owner.email}`);
  });
  return text;
}

export async function tokenActor(text: string): Promise<Actor | undefined> {
  const now = new Date();
  const token = await db().apiToken.findUnique({ where: { hash: keyedHash(text) }, include: { user: true } });
  if (!token || token.user.disabled || (token.expiresAt && token.expiresAt <= now)) return undefined;
  if (now.getTime() - (token.lastUsedAt?.getTime() ?? 0) > LAST_USED_PRECISION_MS) {
    writeUnawaited(token.id, () => db().apiToken.updateMany({ where: { id: token.id }, data: { lastUsedAt: now } }));
  }
  const { id, email, role } = token.user;
  return { id, email, role, token: { name: token.name, role: token.role } };
}

export async function listTokens({ actor }: Grant<"server.own-account">): Promise<TokenListing[]> {
  const tokens = await db().apiToken.findMany({
    where: { userId: actor.id },
    select: { id: true, name: true, role: true, expiresAt: true, lastUsedAt: true },
    orderBy: { createdAt: "desc" },
  });
  return tokens.map((token) => ({ ...token, expired: token.expiresAt !== null && token.expiresAt <= new Date() }));
}

export function revokeToken(grant: Grant<"server.own-account">, id: string): Promise<void> {
  return transaction(async (tx) => {
    const token =
      (await tx.apiToken.findUnique({ where: { id, userId: grant.actor.id } })) ??
      refuse("not-found", "There is no such token.");
    await tx.apiToken.delete({ where: { id } });
    await audit(tx, grant, "token.revoke", token.name);
  });
}
