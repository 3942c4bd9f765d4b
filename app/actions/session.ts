"use server";
import { headers } from "next/headers";
import { z } from "zod";
import { ownPath } from "@/app/params";
import { redeemPasswordLink } from "@/lib/server/accounts/password-links";
import { openSession, signIn, signOut } from "@/lib/server/accounts/sign-in";
import { startSingleSignOn } from "@/lib/server/accounts/single-sign-on";
import { emailSchema } from "@/lib/server/accounts/users";
import { action, nothing, publicAction } from "./action";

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
