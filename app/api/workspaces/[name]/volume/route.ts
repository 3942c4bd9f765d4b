import { authorizeRequest, respond } from "@/app/api/respond";
import { addressIn, type WorkspaceParams } from "@/app/params";
import { volumeSize } from "@/lib/server/snapshots/snapshots";

/** The size of the volume at an address. It is no part of the public API. */
export const GET = (request: Request, { params }: Pick<WorkspaceParams, "params">): Promise<Response> =>
  respond(async () => {
    const grant = await authorizeRequest(request, "workspace.read", { workspace: (await params).name });
    return Response.json(await volumeSize(grant, addressIn(new URL(request.url).searchParams.get("address"))));
  });
