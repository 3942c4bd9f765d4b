import { z } from "zod";
import { endpoint } from "@/app/api/v1/endpoint";
import { deleteVariable, listVariables, setVariable, variableSchema } from "@/lib/server/workspaces/variables";

const { name, type, text, sensitive } = variableSchema.shape;

export const variableEndpoints = [
  endpoint({
    method: "GET",
    path: "/workspaces/:workspace/variables",
    summary: "List a workspace's variables; a secret one's value is null",
    permission: "workspace.read",
    response: z.array(
      z.object({ name: z.string(), type: type.unwrap(), value: z.string().nullable(), sensitive: z.boolean() }),
    ),
    handle: async ({ grant }) =>
      (await listVariables(grant)).map((variable) => ({ ...variable, value: variable.text })),
  }),
  endpoint({
    method: "PUT",
    path: "/workspaces/:workspace/variables/:name",
    summary: "Set a variable, which makes waiting plans stale",
    permission: "workspace.variables",
    query: z.object({ name }),
    // Strict, so that a misspelt `sensitive` does not publish a secret.
    body: z.strictObject({ value: text.describe("The string itself, or for another type its HCL"), type, sensitive }),
    status: 204,
    handle: ({ grant, query, body: { value, ...rest } }) => setVariable(grant, { ...query, ...rest, text: value }),
  }),
  endpoint({
    method: "DELETE",
    path: "/workspaces/:workspace/variables/:name",
    summary: "Delete a variable, which makes waiting plans stale",
    permission: "workspace.variables",
    query: z.object({ name }),
    status: 204,
    handle: ({ grant, query }) => deleteVariable(grant, query.name),
  }),
];
