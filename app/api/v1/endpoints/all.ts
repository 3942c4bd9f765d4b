import type { Endpoint } from "@/app/api/v1/endpoint";
import { downloadEndpoints } from "./downloads";
import { runEndpoints } from "./runs";
import { stateEndpoints } from "./states";
import { workspaceEndpoints } from "./workspaces";

export const endpoints: readonly Endpoint[] = [
  ...workspaceEndpoints,
  ...runEndpoints,
  ...downloadEndpoints,
  ...stateEndpoints,
];
