"use server";
import { z } from "zod";
import {
  deleteEnvironmentVariable,
  environmentVariableSchema,
  setEnvironmentVariable,
} from "@/lib/server/plugins/environment";
import { addPlugin, newPluginSchema, removePlugin, setPluginUsers, usersSchema } from "@/lib/server/plugins/plugins";
import { action, settingsAction } from "./action";

const plugin = z.object({ id: z.string() });

export const addPluginAction = action("server.settings", newPluginSchema, addPlugin);

export const setPluginUsersAction = settingsAction("server.settings", plugin.extend(usersSchema.shape), setPluginUsers);

export const removePluginAction = settingsAction("server.settings", plugin, (grant, { id }) => removePlugin(grant, id));

export const setEnvironmentAction = settingsAction(
  "workspace.settings",
  environmentVariableSchema,
  setEnvironmentVariable,
);

export const deleteEnvironmentAction = settingsAction(
  "workspace.settings",
  z.object({ name: z.string() }),
  (grant, { name }) => deleteEnvironmentVariable(grant, name),
);
