import { authorizeRequest, respond } from "@/app/api/respond";
import { footprintsOn } from "@/lib/server/hosts/hosts";

/** For the forms that edit and remove a host. It is no part of the public API. */
export const GET = (request: Request): Promise<Response> =>
  respond(async () => {
    const grant = await authorizeRequest(request, "server.settings", {});
    const query = new URL(request.url).searchParams;
    const guests = query.has("guest") ? query.getAll("guest") : undefined;
    return Response.json(await footprintsOn(grant, query.get("host") ?? "", guests));
  });
