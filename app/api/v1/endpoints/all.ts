import type { Endpoint } from "@/app/api/v1/endpoint";
import { auditEndpoint } from "./audit";
import { downloadEndpoints } from "./downloads";
import { healthEndpoint } from "./health";
import { limitsEndpoint } from "./limits";
import { promotionEndpoint } from "./promotions";
import { runEndpoints } from "./runs";
import { snapshotEndpoints } from "./snapshots";
import { stateEndpoints } from "./states";
import { variableEndpoints } from "./variables";
import { workspaceEndpoints } from "./workspaces";

export const endpoints: readonly Endpoint[] = [
  ...workspaceEndpoints,
  healthEndpoint,
  ...variableEndpoints,
  ...runEndpoints,
  promotionEndpoint,
  ...downloadEndpoints,
  ...stateEndpoints,
  ...snapshotEndpoints,
  auditEndpoint,
  limitsEndpoint,
];
