"use server";
import { headers } from "next/headers";
import { z } from "zod";
import { ownPath } from "@/app/params";
import { roles } from "@/lib/server/access/permissions";
import { changePassword, revokeSession } from "@/lib/server/accounts/own-account";
import { redeemPasswordLink } from "@/lib/server/accounts/password-links";
import { openSession, signIn, signOut } from "@/lib/server/accounts/sign-in";
import { startSingleSignOn } from "@/lib/server/accounts/single-sign-on";
import { issueToken, revokeToken } from "@/lib/server/accounts/tokens";
import { emailSchema } from "@/lib/server/accounts/users";
import { action, nothing, publicAction } from "./action";

const byId = z.object({ id: z.string() });

export const changePasswordAction = action(
  "server.own-account",
  z.object({ current: z.string().max(1000), password: z.string() }),
  changePassword,
);

export const revokeSessionAction = action("server.own-account", byId, (grant, { id }) => revokeSession(grant, id));

export const createTokenAction = action(
  "server.own-account",
  z.object({
    name: z.string().trim().min(1, "Give the token a name.").max(100),
    role: z.enum(roles),
    days: z.coerce.number().int().min(0).max(3650),
  }),
  (grant, token) => issueToken(grant, grant.actor, token),
);

export const revokeTokenAction = action("server.own-account", byId, (grant, { id }) => revokeToken(grant, id));

export const signInAction = publicAction(z.object({ email: emailSchema, password: z.string() }), async (credentials) =>
  signIn(await headers(), credentials),
);

export const choosePasswordAction = publicAction(
  z.object({ token: z.string(), email: z.string(), password: z.string() }),
  async (input) => openSession(await headers(), { email: await redeemPasswordLink(input), password: input.password }),
);

export const singleSignOnAction = publicAction(z.object({ next: z.string().max(2000).optional() }), async ({ next }) =>
  startSingleSignOn(await headers(), ownPath(next)),
);

export const signOutAction = action("server.own-account", nothing, async () => signOut(await headers()));
