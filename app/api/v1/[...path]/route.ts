import { match } from "path-to-regexp";
import { authorizeRequest, respond } from "@/app/api/respond";
import { endpoints } from "@/app/api/v1/endpoints/all";
import { refuse } from "@/lib/server/errors";

const routes = endpoints.map((endpoint) => ({ endpoint, matches: match(`/api/v1${endpoint.path}`) }));

const dispatch = (request: Request): Promise<Response> =>
  respond(async () => {
    const { pathname } = new URL(request.url);
    for (const { endpoint, matches } of routes) {
      const found = endpoint.method === request.method && matches(pathname);
      if (found) return endpoint.answer(request, found.params);
    }
    await authorizeRequest(request, "server.read", {});
    return refuse("not-found", `There is no route ${request.method} ${pathname}.`);
  });

export { dispatch as DELETE, dispatch as GET, dispatch as POST, dispatch as PUT };
