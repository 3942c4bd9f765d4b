"use server";
import { z } from "zod";
import { variableTextSchema } from "@/lib/server/runs/inputs";
import {
  changeSet,
  createSet,
  deleteSet,
  deleteSharedVariable,
  setSchema,
  setSharedVariable,
} from "@/lib/server/variable-sets/sets";
import { deleteVariable, setFromTfvars, setVariable, variableSchema } from "@/lib/server/workspaces/variables";
import { action, settingsAction } from "./action";

export const setVariableAction = settingsAction("workspace.variables", variableSchema, setVariable);

export const setFromTfvarsAction = settingsAction(
  "workspace.variables",
  z.object({ text: variableTextSchema, sensitive: z.boolean(), replaces: z.boolean().default(false) }),
  setFromTfvars,
);

export const deleteVariableAction = settingsAction(
  "workspace.variables",
  z.object({ name: z.string() }),
  (grant, { name }) => deleteVariable(grant, name),
);

const set = z.object({ setId: z.string() });

export const createVariableSetAction = action("server.settings", setSchema, createSet);

export const changeVariableSetAction = settingsAction(
  "server.settings",
  set.extend(setSchema.shape),
  (grant, { setId, ...form }) => changeSet(grant, setId, form),
);

export const deleteVariableSetAction = settingsAction("server.settings", set, (grant, { setId }) =>
  deleteSet(grant, setId),
);

export const setSharedVariableAction = settingsAction(
  "server.settings",
  set.extend(variableSchema.shape),
  (grant, { setId, ...variable }) => setSharedVariable(grant, setId, variable),
);

export const deleteSharedVariableAction = settingsAction(
  "server.settings",
  set.extend({ name: z.string() }),
  (grant, { setId, name }) => deleteSharedVariable(grant, setId, name),
);
