"use server";
import { headers } from "next/headers";
import { z } from "zod";
import { redeemPasswordLink } from "@/lib/server/accounts/password-links";
import { signIn, signOut } from "@/lib/server/accounts/sign-in";
import { emailSchema } from "@/lib/server/accounts/users";
import { action, nothing, publicAction } from "./action";

export const signInAction = publicAction(z.object({ email: emailSchema, password: z.string() }), async (credentials) =>
  signIn(await headers(), credentials),
);

export const choosePasswordAction = publicAction(
  z.object({ token: z.string(), email: z.string(), password: z.string() }),
  async (input) => signIn(await headers(), { email: await redeemPasswordLink(input), password: input.password }),
);

export const signOutAction = action("server.own-account", nothing, async () => signOut(await headers()));
