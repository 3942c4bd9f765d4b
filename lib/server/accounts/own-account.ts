import { verifyPassword } from "better-auth/crypto";
import Bowser from "bowser";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction } from "@/lib/server/database/client";
import { refuse } from "@/lib/server/errors";
import { settings } from "@/lib/server/settings";
import { countAttempt } from "./sign-in";
import { hashNewPassword, storePassword } from "./users";

type Owner = Grant<"server.own-account">;

export type SessionListing = Readonly<{
  id: string;
  device: string;
  address: string | null;
  createdAt: Date;
  current: boolean;
}>;

async function storedHash({ actor }: Owner): Promise<string | undefined> {
  const account = await db().account.findFirst({ where: { userId: actor.id, providerId: "credential" } });
  return account?.password ?? undefined;
}

export const hasPassword = async (grant: Owner): Promise<boolean> =>
  settings().allowsPasswords && (await storedHash(grant)) !== undefined;

/** Signs the person out everywhere else. */
export async function changePassword(
  grant: Owner,
  { current, password }: Readonly<{ current: string; password: string }>,
): Promise<void> {
  const { id, email, sessionId } = grant.actor;
  const newHash = await hashNewPassword(password);
  // Else a session left open would be a way to guess the password with no limit.
  await countAttempt(email, `account ${id}`);
  const hash = await storedHash(grant);
  if (!hash || !(await verifyPassword({ hash, password: current })))
    refuse("forbidden", "That is not your current password.");
  await transaction(async (tx) => {
    await storePassword(tx, id, newHash, sessionId);
    await tx.signInAttempt.deleteMany({ where: { email } });
    await audit(tx, grant, "user.set-password");
  });
}

function deviceName(userAgent: string | null): string {
  const { browser, os } = Bowser.parse(userAgent?.slice(0, 500) || "unknown");
  return [browser.name || "Unknown browser", os.name].filter(Boolean).join(" on ");
}

export async function listSessions({ actor }: Owner): Promise<SessionListing[]> {
  const sessions = await db().session.findMany({
    where: { userId: actor.id, expiresAt: { gt: new Date() } },
    orderBy: { createdAt: "desc" },
  });
  return sessions.map(({ id, userAgent, ipAddress, createdAt }) => ({
    id,
    device: deviceName(userAgent),
    address: ipAddress,
    createdAt,
    current: id === actor.sessionId,
  }));
}

export function revokeSession(grant: Owner, id: string): Promise<void> {
  return transaction(async (tx) => {
    const session =
      (await tx.session.findUnique({ where: { id, userId: grant.actor.id } })) ??
      refuse("not-found", "That session has already ended.");
    await tx.session.delete({ where: { id } });
    await audit(tx, grant, "session.revoke", deviceName(session.userAgent));
  });
}
