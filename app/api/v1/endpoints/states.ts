import { z } from "zod";
import { attachment } from "@/app/api/respond";
import { endpoint } from "@/app/api/v1/endpoint";
import { outputsJson } from "@/app/api/v1/outputs";
import { downloadState, listVersions, readOutputs } from "@/lib/server/history/versions";

export const stateEndpoints = [
  endpoint({
    method: "GET",
    path: "/workspaces/:workspace/outputs",
    summary: "Get a workspace's outputs by name, with null in place of each secret",
    permission: "workspace.read",
    response: z.record(z.string(), z.object({ sensitive: z.boolean(), value: z.unknown() })),
    handle: async ({ grant }) =>
      new Response(outputsJson(await readOutputs(grant)), { headers: { "Content-Type": "application/json" } }),
  }),
  endpoint({
    method: "GET",
    path: "/workspaces/:workspace/states",
    summary: "List a workspace's state versions, newest first",
    permission: "workspace.read",
    response: z.array(
      z.object({ serial: z.int(), runId: z.string(), createdAt: z.iso.datetime(), resourceCount: z.int() }),
    ),
    paged: true,
    handle: async ({ grant, page }) =>
      (await listVersions(grant, page)).map((version) => ({ ...version, runId: version.run.id })),
  }),
  endpoint({
    method: "GET",
    path: "/workspaces/:workspace/states/:serial",
    summary: "Download a state version as a Terraform state file, secrets included",
    permission: "workspace.download-state",
    query: z.object({
      serial: z.coerce
        .number()
        .int()
        .min(1)
        .max(2 ** 31 - 1),
    }),
    produces: ["application/json"],
    handle: async ({ grant, query: { serial } }) =>
      attachment(`${grant.workspace.name}-${serial}.tfstate`, "application/json", await downloadState(grant, serial)),
  }),
];
