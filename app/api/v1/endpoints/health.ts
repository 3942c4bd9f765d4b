import { z } from "zod";
import { endpoint } from "@/app/api/v1/endpoint";
import { healthStatuses, problems, workspaceHealth } from "@/lib/server/health/health";

const time = z.iso.datetime().nullable();

const container = z.object({
  address: z.string(),
  kind: z.enum(["container", "service"]),
  name: z.string().nullable().describe("Null if it is a secret"),
  image: z.string().nullable().describe("Null if it is a secret"),
  host: z.string().nullable(),
  state: z.enum(["running", "restarting", "paused", "exited", "created", "missing", "changing", "unknown"]),
  problem: z.enum(problems).nullable(),
  since: time.describe("When its problem began, or its last one ended"),
  startedAt: time,
  exitCode: z.int().nullable(),
  restarts: z.int(),
  healthcheck: z.enum(["starting", "healthy", "unhealthy"]).nullable(),
  ports: z
    .array(z.object({ ip: z.string().nullable(), external: z.int(), internal: z.int(), protocol: z.string() }))
    .readonly(),
  tasks: z.object({ running: z.int(), wanted: z.int() }).nullable().describe("For a Swarm service"),
  stale: z.boolean().describe("Its host does not answer, or no worker follows it"),
  seenAt: time.describe("When its host last answered"),
  runId: z.string().nullable().describe("The run that last changed it"),
});

export const healthEndpoint = endpoint({
  method: "GET",
  path: "/workspaces/:workspace/health",
  summary: "Get the health of a workspace's containers and Swarm services",
  permission: "workspace.read",
  response: z.object({ status: z.enum(healthStatuses), containers: z.array(container).readonly() }),
  handle: ({ grant }) => workspaceHealth(grant),
});
