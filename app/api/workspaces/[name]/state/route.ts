import { authorizeRequest, respond } from "@/app/api/respond";
import type { WorkspaceParams } from "@/app/params";
import { moveStateIn } from "@/lib/server/state-edits/state-runs";
import { readForm } from "@/lib/server/uploads/multipart";

/** Makes the run that moves a state file in. It is no part of the public API. */
export const POST = (request: Request, { params }: Pick<WorkspaceParams, "params">): Promise<Response> =>
  respond(async () => {
    const grant = await authorizeRequest(request, "workspace.plan", { workspace: (await params).name });
    const { id } = await moveStateIn(grant, (await readForm(request, { unpackArchive: false })).files);
    return Response.json({ id }, { status: 201 });
  });
