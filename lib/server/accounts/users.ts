import { hashPassword } from "better-auth/crypto";
import { z } from "zod";
import type { Role } from "@/lib/server/access/permissions";
import { audit, type AuditSubject } from "@/lib/server/audit/audit";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { User } from "@/lib/server/database/generated/client";
import { parseInput, refuse } from "@/lib/server/errors";

export const emailSchema = z.string().trim().toLowerCase().max(254).pipe(z.email("That is not an email address."));

const passwordSchema = z
  .string()
  .min(8, "A password needs at least 8 characters.")
  .max(128, "A password can have at most 128 characters.");

/** Slow on purpose, so call it before a transaction begins. */
export const hashNewPassword = (password: string): Promise<string> =>
  hashPassword(parseInput(passwordSchema, password));

export async function createUser(tx: Transaction, by: AuditSubject, email: string, role: Role): Promise<User> {
  if (await tx.user.findUnique({ where: { email } })) refuse("conflict", `${email} already has an account.`);
  await audit(tx, by, "user.create", `${email} as ${role}`);
  return tx.user.create({ data: { email, name: email, role } });
}

/** Signs the person out everywhere but in `keptSessionId`, and voids their password links. */
export async function endAccess(tx: Transaction, userId: string, keptSessionId?: string): Promise<void> {
  await tx.session.deleteMany({ where: { userId, id: { not: keptSessionId } } });
  await tx.passwordLink.deleteMany({ where: { userId } });
}

export async function storePassword(
  tx: Transaction,
  userId: string,
  passwordHash: string,
  keptSessionId?: string,
): Promise<void> {
  const account = { providerId: "credential", accountId: userId };
  await tx.account.upsert({
    where: { providerId_accountId: account },
    create: { ...account, userId, password: passwordHash },
    update: { password: passwordHash },
  });
  await endAccess(tx, userId, keptSessionId);
}

export async function addUser(
  by: AuditSubject,
  person: Readonly<{ email: string; role: Role; password: string }>,
): Promise<User> {
  const email = parseInput(emailSchema, person.email);
  const passwordHash = await hashNewPassword(person.password);
  return transaction(async (tx) => {
    const user = await createUser(tx, by, email, person.role);
    await storePassword(tx, user.id, passwordHash);
    return user;
  });
}

export async function userByEmail(email: string): Promise<User> {
  const user = await db().user.findUnique({ where: { email: parseInput(emailSchema, email) } });
  return user ?? refuse("not-found", `${email} has no account.`);
}

/** For `plandock admin`: clears whatever keeps someone from signing in. */
export async function recoverUser(
  by: AuditSubject,
  { id, email, role }: Pick<User, "id" | "email" | "role">,
  password: string,
): Promise<void> {
  const passwordHash = await hashNewPassword(password);
  await transaction(async (tx) => {
    await tx.user.update({ where: { id }, data: { disabled: false, role } });
    await storePassword(tx, id, passwordHash);
    // The limit may have been reached by an address as well as by the email.
    await tx.signInAttempt.deleteMany();
    await audit(tx, by, "user.recover", `${email} as ${role}`);
  });
}
