import { z } from "zod";
import { endpoint } from "@/app/api/v1/endpoint";
import { settings } from "@/lib/server/settings";

export const limitsEndpoint = endpoint({
  method: "GET",
  path: "/limits",
  summary: "Get the most that an upload may hold",
  permission: "server.read",
  response: z.object({ uploadMb: z.int().describe("In units of 1,048,576 bytes"), uploadFiles: z.int() }),
  handle: async () => settings().limits,
});
