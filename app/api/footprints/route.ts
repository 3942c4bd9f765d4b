import { authorizeRequest, respond } from "@/app/api/respond";
import { footprintsOn } from "@/lib/server/hosts/hosts";

/** For the forms that edit and remove a host. It is no part of the public API. */
export const GET = (request: Request): Promise<Response> =>
  respond(async () => {
    const grant = await authorizeRequest(request, "server.settings", {});
    return Response.json(await footprintsOn(grant, new URL(request.url).searchParams.get("host") ?? ""));
  });
