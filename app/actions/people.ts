"use server";
import { z } from "zod";
import { roles } from "@/lib/server/access/permissions";
import {
  changeRole,
  forgeLoginsSchema,
  invitePerson,
  resetPassword,
  setDisabled,
  setForgeLogins,
} from "@/lib/server/accounts/people";
import { emailSchema } from "@/lib/server/accounts/users";
import { action, settingsAction } from "./action";

const person = z.object({ userId: z.string() });
const role = z.enum(roles);

export const invitePersonAction = action("server.people", z.object({ email: emailSchema, role }), invitePerson);

export const changeRoleAction = settingsAction("server.people", person.extend({ role }), changeRole);

export const setForgeLoginsAction = settingsAction(
  "server.people",
  person.extend({ forgeLogins: forgeLoginsSchema }),
  setForgeLogins,
);

export const setDisabledAction = settingsAction("server.people", person.extend({ disabled: z.boolean() }), setDisabled);

export const resetPasswordAction = settingsAction("server.people", person, (grant, { userId }) =>
  resetPassword(grant, userId),
);
