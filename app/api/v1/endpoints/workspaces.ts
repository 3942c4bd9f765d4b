import { z } from "zod";
import { endpoint } from "@/app/api/v1/endpoint";
import {
  createWorkspace,
  describeWorkspace,
  listWorkspaces,
  newWorkspaceSchema,
} from "@/lib/server/workspaces/workspaces";

const workspace = z.object({
  name: z.string(),
  project: z.string().nullable(),
  host: z.string().nullable(),
  resourceCount: z.int(),
  archived: z.boolean(),
  lock: z.object({ by: z.string(), reason: z.string(), until: z.iso.datetime().nullable() }).nullable(),
});

export const workspaceEndpoints = [
  endpoint({
    method: "GET",
    path: "/workspaces",
    summary: "List the workspaces that you may see",
    permission: "server.read",
    response: z.array(workspace),
    paged: true,
    handle: ({ grant, page }) => listWorkspaces(grant, page),
  }),
  endpoint({
    method: "POST",
    path: "/workspaces",
    summary: "Create a workspace, open to all accounts, that needs one approval",
    permission: "server.create-workspace",
    body: newWorkspaceSchema,
    status: 201,
    response: workspace,
    handle: ({ grant, body: { name, ...place } }) => createWorkspace(grant, name, place),
  }),
  endpoint({
    method: "GET",
    path: "/workspaces/:workspace",
    summary: "Get a workspace",
    permission: "workspace.read",
    response: workspace,
    handle: ({ grant }) => describeWorkspace(grant),
  }),
];
