import { z } from "zod";
import { endpoint } from "@/app/api/v1/endpoint";
import { promote } from "@/lib/server/projects/promotion";

export const promotionEndpoint = endpoint({
  method: "POST",
  path: "/workspaces/:workspace/promotions",
  summary: "Plan this workspace with what is applied in the one before it in its project",
  permission: "workspace.plan",
  body: z.strictObject({
    serial: z.int32().optional().describe("Refuse unless the workspace before is still at this state version"),
  }),
  status: 201,
  response: z.object({ id: z.string() }),
  handle: async ({ grant, body }) => ({ id: (await promote(grant, body.serial)).id }),
});
