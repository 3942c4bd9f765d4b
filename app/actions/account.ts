"use server";
import { z } from "zod";
import { roles } from "@/lib/server/access/permissions";
import { changePassword, revokeSession } from "@/lib/server/accounts/own-account";
import { issueToken, revokeToken } from "@/lib/server/accounts/tokens";
import { action } from "./action";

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
