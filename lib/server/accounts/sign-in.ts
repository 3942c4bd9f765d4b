import { isAPIError } from "better-auth/api";
import { auth } from "@/lib/server/access/auth";
import { CLIENT_ADDRESS_HEADER } from "@/lib/server/access/headers";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction } from "@/lib/server/database/client";
import { refuse } from "@/lib/server/errors";
import { settings } from "@/lib/server/settings";

const WINDOW_MINUTES = 5;
const TRIES_PER_EMAIL = 10;
const TRIES_PER_ADDRESS = 50;

/** Counted before the password is checked, so that guesses sent at once cannot slip under the limit. */
export function countAttempt(email: string, address: string): Promise<void> {
  return transaction(async (tx) => {
    await tx.signInAttempt.deleteMany({ where: { createdAt: { lt: new Date(Date.now() - WINDOW_MINUTES * 60_000) } } });
    const forEmail = await tx.signInAttempt.count({ where: { email } });
    const fromAddress = await tx.signInAttempt.count({ where: { address } });
    if (forEmail >= TRIES_PER_EMAIL || fromAddress >= TRIES_PER_ADDRESS) {
      refuse("rate-limited", `Too many failed sign-ins. Try again in ${WINDOW_MINUTES} minutes.`);
    }
    await tx.signInAttempt.create({ data: { email, address } });
  });
}

type Login = Readonly<{ email: string; password: string }>;

const addressOf = (headers: Headers): string => headers.get(CLIENT_ADDRESS_HEADER) ?? "";

export function requirePasswords(): void {
  if (!settings().allowsPasswords) refuse("forbidden", "Passwords are turned off here. Use single sign-on.");
}

export async function signIn(headers: Headers, login: Login): Promise<void> {
  requirePasswords();
  await countAttempt(login.email, addressOf(headers));
  await openSession(headers, login);
}

/** Sets the session cookie on the current server action's reply. It has no limit, so is not for a password that may be a guess. */
export async function openSession(headers: Headers, { email, password }: Login): Promise<void> {
  try {
    await auth().api.signInEmail({ body: { email, password }, headers });
  } catch (error) {
    if (!isAPIError(error)) throw error;
    await transaction((tx) => audit(tx, { actor: { email } }, "sign-in.failed", addressOf(headers)));
    refuse("forbidden", error.status === "FORBIDDEN" ? error.message : "That email and password do not match.");
  }
  await db().signInAttempt.deleteMany({ where: { email } });
}

export async function signOut(headers: Headers): Promise<void> {
  await auth().api.signOut({ headers });
}
