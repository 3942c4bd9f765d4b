import { authorizeRequest, respond } from "@/app/api/respond";
import { readForm } from "@/lib/server/uploads/multipart";
import { withSpool } from "@/lib/server/uploads/spool";
import { createUpload, describeUpload, editUpload } from "@/lib/server/uploads/uploads";

/** The New run page's upload: new files, or with `base` the editor's changes. It is no part of the public API. */
export const POST = (request: Request): Promise<Response> =>
  respond(async () => {
    const query = new URL(request.url).searchParams;
    const grant = await authorizeRequest(request, "workspace.plan", { workspace: query.get("workspace") ?? "" });
    const base = query.get("base");
    const upload = await withSpool(async (spool) => {
      const { files, fields } = await readForm(request, { unpackArchive: !base, spool });
      return base ? editUpload(grant, base, files, fields.getAll("removed")) : createUpload(grant, files);
    });
    return Response.json(await describeUpload(upload), { status: 201 });
  });
