import { audit } from "@/lib/server/audit/audit";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { User } from "@/lib/server/database/generated/client";
import { parseInput, refuse } from "@/lib/server/errors";
import { settings } from "@/lib/server/settings";
import { keyedHash, randomToken } from "@/lib/server/storage/vault";
import { requirePasswords } from "./sign-in";
import { createUser, emailSchema, hashNewPassword, storePassword } from "./users";

const LIFETIME_MS = 7 * 24 * 3600_000;

/** Replaces any earlier link for the same person. With no person, the link makes the first admin. */
export async function issuePasswordLink(tx: Transaction, userId: string | null): Promise<string> {
  const token = randomToken();
  await tx.passwordLink.deleteMany({ where: { userId } });
  await tx.passwordLink.create({
    data: { hash: keyedHash(token), userId, expiresAt: new Date(Date.now() + LIFETIME_MS) },
  });
  return `${settings().url}/welcome?token=${token}`;
}

export const hasAdmin = async (tx: Transaction = db()): Promise<boolean> =>
  (await tx.user.count({ where: { role: "admin" } })) > 0;

export const firstAdminLink = (): Promise<string | undefined> =>
  transaction(async (tx) => ((await hasAdmin(tx)) ? undefined : issuePasswordLink(tx, null)));

/** Whom a link is for, or undefined if it no longer works. */
export async function findPasswordLink(
  token: string,
  tx: Transaction = db(),
): Promise<{ user: User | null } | undefined> {
  const link = await tx.passwordLink.findUnique({
    where: { hash: keyedHash(token), expiresAt: { gt: new Date() } },
    include: { user: true },
  });
  const works = link && (link.user ? !link.user.disabled : !(await hasAdmin(tx)));
  return works ? link : undefined;
}

const deadLink = (): never =>
  refuse("forbidden", "This link has been used or has expired. Ask an admin for a new one.");

/** Returns the email to sign in with. `email` counts only for the first admin. */
export async function redeemPasswordLink({
  token,
  email,
  password,
}: Readonly<{ token: string; email: string; password: string }>): Promise<string> {
  // No one could have invited the first admin, so their link works even with passwords off.
  if (((await findPasswordLink(token)) ?? deadLink()).user) requirePasswords();
  const passwordHash = await hashNewPassword(password);
  return transaction(async (tx) => {
    const link = (await findPasswordLink(token, tx)) ?? deadLink();
    const actor = link.user ?? { email: parseInput(emailSchema, email) };
    const user = link.user ?? (await createUser(tx, { actor }, actor.email, "admin"));
    await tx.passwordLink.deleteMany({ where: { hash: keyedHash(token) } });
    await storePassword(tx, user.id, passwordHash);
    await audit(tx, { actor }, "user.set-password");
    return user.email;
  });
}
