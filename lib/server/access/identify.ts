import { tokenActor } from "@/lib/server/accounts/tokens";
import { db } from "@/lib/server/database/client";
import { auth } from "./auth";
import type { Actor } from "./authorize";

export async function sessionActor(headers: Headers): Promise<Actor | undefined> {
  const found = await auth().api.getSession({ headers });
  const user = found && (await db().user.findUnique({ where: { id: found.user.id, disabled: false } }));
  return user ? { id: user.id, email: user.email, role: user.role, sessionId: found.session.id } : undefined;
}

/** For routes. Pages and server actions take a session only. */
export function requestActor(headers: Headers): Promise<Actor | undefined> {
  const authorization = headers.get("authorization")?.match(/^Bearer +(\S+)$/i);
  return authorization ? tokenActor(authorization[1]) : sessionActor(headers);
}
