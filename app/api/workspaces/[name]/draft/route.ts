import { authorizeRequest, respond } from "@/app/api/respond";
import type { WorkspaceParams } from "@/app/params";
import { aidsRequestSchema, readEditingAids } from "@/lib/server/drafts/editing-aids";
import { saveDraft, savingSchema } from "@/lib/server/drafts/saved";
import { parseInput, refuse } from "@/lib/server/errors";
import { readForm } from "@/lib/server/uploads/multipart";

// These serve New run, and are no part of the public API. As server actions they would make its Plan button wait in line.

type Context = Pick<WorkspaceParams, "params">;

/** What the editor checks and completes with. */
export const GET = (request: Request, { params }: Context): Promise<Response> =>
  respond(async () => {
    const grant = await authorizeRequest(request, "workspace.plan", { workspace: (await params).name });
    const query = new URL(request.url).searchParams;
    const asked = parseInput(aidsRequestSchema, { ...Object.fromEntries(query), types: query.getAll("type") });
    return Response.json(await readEditingAids(grant, asked));
  });

function parseJson(content: Buffer | undefined): unknown {
  try {
    return JSON.parse(String(content));
  } catch {
    return refuse("invalid", "Send the draft as a file named draft.json.");
  }
}

/** Saves the form. It comes as a file, so that it has an upload's limits. */
export const POST = (request: Request, { params }: Context): Promise<Response> =>
  respond(async () => {
    const grant = await authorizeRequest(request, "workspace.plan", { workspace: (await params).name });
    const { files } = await readForm(request, { unpackArchive: false });
    return Response.json(await saveDraft(grant, parseInput(savingSchema, parseJson(files.get("draft.json")?.content))));
  });
