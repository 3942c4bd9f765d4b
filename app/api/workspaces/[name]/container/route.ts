import { authorizeRequest, respond } from "@/app/api/respond";
import { addressIn, type WorkspaceParams } from "@/app/params";
import { watchContainer } from "@/lib/server/containers/live";

/** The container at an address, as it is now. It is no part of the public API. */
export const GET = (request: Request, { params }: Pick<WorkspaceParams, "params">): Promise<Response> =>
  respond(async () => {
    const grant = await authorizeRequest(request, "workspace.read", { workspace: (await params).name });
    const query = new URL(request.url).searchParams;
    return Response.json(await watchContainer(grant, addressIn(query.get("address")), query.get("log") ?? undefined));
  });
