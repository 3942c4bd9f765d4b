import { authorizeRequest, respond } from "@/app/api/respond";
import { openApiDocument } from "@/app/api/v1/openapi";
import { settings } from "@/lib/server/settings";

export const GET = (request: Request): Promise<Response> =>
  respond(async () => {
    await authorizeRequest(request, "server.read", {});
    return Response.json(openApiDocument(settings().url));
  });
