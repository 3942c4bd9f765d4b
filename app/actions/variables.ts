"use server";
import { z } from "zod";
import { variableTextSchema } from "@/lib/server/runs/inputs";
import { deleteVariable, setFromTfvars, setVariable, variableSchema } from "@/lib/server/workspaces/variables";
import { settingsAction } from "./action";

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
