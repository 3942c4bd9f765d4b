import { authorizeRequest, respond } from "@/app/api/respond";
import { idsWaitingFor } from "@/lib/server/gate/waiting";

/** For the Approvals badge. It is no part of the public API. */
export const GET = (request: Request): Promise<Response> =>
  respond(async () => {
    const grant = await authorizeRequest(request, "server.read", {});
    return Response.json({ count: (await idsWaitingFor(grant)).length });
  });
