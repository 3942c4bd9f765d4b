import { attachment, authorizeRequest, respond } from "@/app/api/respond";
import { addressIn, type WorkspaceParams } from "@/app/params";
import { downloadLog } from "@/lib/server/containers/live";

/** The end of a container's log, as a file. It is no part of the public API. */
export const GET = (request: Request, { params }: Pick<WorkspaceParams, "params">): Promise<Response> =>
  respond(async () => {
    const grant = await authorizeRequest(request, "workspace.read-logs", { workspace: (await params).name });
    const address = addressIn(new URL(request.url).searchParams.get("address"));
    const name = `${grant.workspace.name}-${address.replace(/[^\w.-]+/g, "_")}.log`;
    return attachment(name, "text/plain; charset=utf-8", await downloadLog(grant, address));
  });
