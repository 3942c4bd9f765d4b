import { authorizeRequest, respond } from "@/app/api/respond";
import { parseInput } from "@/lib/server/errors";
import { choiceQuerySchema, findChoices } from "@/lib/server/workspaces/choices";

/** For the fields that offer workspaces and projects. It is no part of the public API. */
export const GET = (request: Request): Promise<Response> =>
  respond(async () => {
    const grant = await authorizeRequest(request, "server.read", {});
    const query = parseInput(choiceQuerySchema, Object.fromEntries(new URL(request.url).searchParams));
    return Response.json(await findChoices(grant, query));
  });
