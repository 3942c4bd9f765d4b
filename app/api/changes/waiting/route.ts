import { authorizeRequest, respond } from "@/app/api/respond";
import { countText, findWaiting } from "@/lib/server/gate/waiting";

/** For the Approvals badge. It is no part of the public API. */
export const GET = (request: Request): Promise<Response> =>
  respond(async () => {
    const grant = await authorizeRequest(request, "server.read", {});
    return Response.json({ count: countText(await findWaiting(grant)) });
  });
