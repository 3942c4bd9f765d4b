"use server";
import { z } from "zod";
import {
  changeSet,
  createSet,
  deleteSet,
  deleteSharedVariable,
  setSchema,
  setSharedVariable,
} from "@/lib/server/variable-sets/sets";
import { variableSchema } from "@/lib/server/workspaces/variables";
import { action, settingsAction } from "./action";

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
