import { authorizeRequest, respond } from "@/app/api/respond";
import { search } from "@/lib/server/search/search";

/** For the search palette. It is no part of the public API. */
export const GET = (request: Request): Promise<Response> =>
  respond(async () => {
    const grant = await authorizeRequest(request, "server.read", {});
    return Response.json(await search(grant, new URL(request.url).searchParams.get("q") ?? ""));
  });
