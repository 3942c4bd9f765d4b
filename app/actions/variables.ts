"use server";
import { z } from "zod";
import { variableTextSchema } from "@/lib/server/runs/inputs";
import { deleteVariable, importVariables, setVariable, variableSchema } from "@/lib/server/workspaces/variables";
import { action } from "./action";

export const setVariableAction = action("workspace.variables", variableSchema, setVariable);

export const importVariablesAction = action(
  "workspace.variables",
  z.object({ text: variableTextSchema, sensitive: z.boolean() }),
  importVariables,
);

export const deleteVariableAction = action("workspace.variables", z.object({ name: z.string() }), (grant, { name }) =>
  deleteVariable(grant, name),
);
