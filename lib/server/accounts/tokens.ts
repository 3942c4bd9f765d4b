import type { Actor } from "@/lib/server/access/authorize";
import { lowerRole, type Role } from "@/lib/server/access/permissions";
import { audit, type AuditSubject } from "@/lib/server/audit";
import { db, transaction } from "@/lib/server/database/client";
import { keyedHash, randomToken } from "@/lib/server/vault";

const LAST_USED_PRECISION_MS = 60_000;

type NewToken = Readonly<{ name: string; role: Role; expiresAt?: Date }>;

/** Returns the token's text, which is never stored. */
export async function issueToken(
  by: AuditSubject,
  owner: Pick<Actor, "id" | "email" | "role">,
  token: NewToken,
): Promise<string> {
  const text = `pdk_${randomToken()}`;
  const role = lowerRole(token.role, owner.role);
  await transaction(async (tx) => {
    await tx.apiToken.create({ data: { ...token, role, hash: keyedHash(text), userId: owner.id } });
    await audit(tx, by, "token.create", `${token.name} (${role}) for ${owner.email}`);
  });
  return text;
}

export async function tokenActor(text: string): Promise<Actor | undefined> {
  const now = new Date();
  const token = await db().apiToken.findUnique({ where: { hash: keyedHash(text) }, include: { user: true } });
  if (!token || token.user.disabled || (token.expiresAt && token.expiresAt <= now)) return undefined;
  if (now.getTime() - (token.lastUsedAt?.getTime() ?? 0) > LAST_USED_PRECISION_MS) {
    await db().apiToken.updateMany({ where: { id: token.id }, data: { lastUsedAt: now } });
  }
  const { id, email, role } = token.user;
  return { id, email, role, token: { name: token.name, role: token.role } };
}
