import { authorizeRequest, respond } from "@/app/api/respond";
import { changeVersion } from "@/lib/server/health/change-version";

/** What open pages poll. It is no part of the public API. */
export const GET = (request: Request): Promise<Response> =>
  respond(async () =>
    Response.json({ version: await changeVersion(await authorizeRequest(request, "server.read", {})) }),
  );
