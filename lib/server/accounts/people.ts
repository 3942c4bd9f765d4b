import { z } from "zod";
import type { Grant } from "@/lib/server/access/authorize";
import type { Role } from "@/lib/server/access/permissions";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { User } from "@/lib/server/database/generated/client";
import { editSetting, loadUnchanged, type Setting, versionOf } from "@/lib/server/editing";
import { refuse } from "@/lib/server/errors";
import { queueEmail } from "@/lib/server/notifications/email";
import { settings } from "@/lib/server/settings";
import { issuePasswordLink } from "./password-links";
import { createUser, endAccess } from "./users";

type Admin = Grant<"server.people">;

/** `invited` is true until the person has chosen a password or used single sign-on. */
export type Person = Pick<User, "id" | "email" | "role" | "disabled"> &
  Readonly<{
    invited: boolean;
    forgeLogins: readonly string[];
    version: string;
    /** For the form that makes a link, which does more once they have joined. */ linkVersion: string;
  }>;

export async function readPeople(tx: Transaction = db(), id?: string): Promise<Person[]> {
  const users = await tx.user.findMany({
    where: { id },
    include: { _count: { select: { accounts: true } } },
    orderBy: [{ disabled: "asc" }, { email: "asc" }],
  });
  return users.map(({ id, email, role, disabled, forgeLogins, _count }) => {
    const person = { id, email, role, disabled, invited: _count.accounts === 0 };
    return {
      ...person,
      forgeLogins: forgeLogins ?? [],
      version: versionOf([id, role, disabled, forgeLogins ?? []]),
      linkVersion: versionOf(person),
    };
  });
}

export const listPeople = (_grant: Admin): Promise<Person[]> => readPeople();

/** Returns the link, which also goes out by email if a mail server is set up. */
async function sendInvitation(
  tx: Transaction,
  { actor }: Admin,
  { id, email }: Pick<User, "id" | "email">,
): Promise<string> {
  const link = await issuePasswordLink(tx, id);
  const text = `${actor.email} has invited you to Plandock. ${settings().allowsPasswords ? "Choose a password" : "Sign in"} here:\n\n${link}\n\nThe link works once, within 7 days.`;
  await queueEmail(tx, email, { subject: "You are invited to Plandock", text });
  return link;
}

export const invitePerson = (grant: Admin, { email, role }: Pick<User, "email" | "role">): Promise<string> =>
  transaction(async (tx) => sendInvitation(tx, grant, await createUser(tx, grant, email, role)));

const accountOf = (id: string): Setting<Person> => ({
  what: "This account",
  load: async (tx) => (await readPeople(tx, id))[0] ?? refuse("not-found", "There is no such person."),
  version: ({ version }) => version,
});

/** An admin who has only been invited may never come, so does not count. */
export const hasOtherAdmin = async (tx: Transaction, { id }: Pick<User, "id">): Promise<boolean> =>
  (await tx.user.count({ where: { id: { not: id }, role: "admin", disabled: false, accounts: { some: {} } } })) > 0;

async function keepAnAdmin(tx: Transaction, person: Person): Promise<void> {
  if (person.role === "admin" && !(await hasOtherAdmin(tx, person)))
    refuse("conflict", `${person.email} is the last admin. Make someone else an admin first.`);
}

export async function changeRole(
  grant: Admin,
  { userId, role }: Readonly<{ userId: string; role: Role }>,
): Promise<void> {
  await editSetting(grant, accountOf(userId), {
    write: (tx) => tx.user.update({ where: { id: userId }, data: { role } }),
    async onChange(tx, old) {
      await keepAnAdmin(tx, old);
      await audit(tx, grant, "user.change-role", `${old.email} from ${old.role} to ${role}`);
    },
  });
}

export async function setDisabled(
  grant: Admin,
  { userId, disabled }: Readonly<{ userId: string; disabled: boolean }>,
): Promise<void> {
  await editSetting(grant, accountOf(userId), {
    write: (tx) => tx.user.update({ where: { id: userId }, data: { disabled } }),
    async onChange(tx, old) {
      if (disabled) {
        await keepAnAdmin(tx, old);
        await endAccess(tx, userId);
      }
      await audit(tx, grant, disabled ? "user.disable" : "user.enable", old.email);
    },
  });
}

export const forgeLoginsSchema = z
  .string()
  .max(1000)
  .transform((text) => [...new Set(text.toLowerCase().match(/[^\s,]+/g))].map((login) => login.replace(/^@/, "")))
  .pipe(z.array(z.string().regex(/^[\w.-]+$/, "Give each account’s user name alone, such as octocat.")));

/** They make a person an author of what those accounts write, so no one takes off their own while another admin could. */
export async function setForgeLogins(
  grant: Admin,
  { userId, forgeLogins }: Readonly<{ userId: string; forgeLogins: string[] }>,
): Promise<void> {
  await editSetting(grant, accountOf(userId), {
    write: (tx) => tx.user.update({ where: { id: userId }, data: { forgeLogins } }),
    async onChange(tx, old) {
      const dropped = old.forgeLogins.find((login) => !forgeLogins.includes(login));
      if (dropped && userId === grant.actor.id && (await hasOtherAdmin(tx, old)))
        refuse("forbidden", `Only another admin can take ${dropped} off your own account.`);
      await audit(tx, grant, "user.forge-accounts", `${old.email}: ${forgeLogins.join(", ") || "none"}`);
    },
  });
}

/** The old password stops working at once. Returns a link to choose another, which also renews an invitation. */
export function resetPassword(grant: Admin, userId: string): Promise<string> {
  return transaction(async (tx) => {
    const { email, disabled, invited } = await loadUnchanged(tx, grant, {
      ...accountOf(userId),
      version: ({ linkVersion }) => linkVersion,
    });
    if (userId === grant.actor.id) refuse("conflict", "Change your own password on your account page.");
    if (disabled) refuse("conflict", `${email} is disabled. Enable the account first.`);
    await tx.account.updateMany({ where: { userId }, data: { password: null } });
    await endAccess(tx, userId);
    await audit(tx, grant, "user.reset-password", email);
    return invited ? sendInvitation(tx, grant, { id: userId, email }) : issuePasswordLink(tx, userId);
  });
}
