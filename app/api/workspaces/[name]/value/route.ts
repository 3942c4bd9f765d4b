import { largeValue } from "@/app/api/large-value";
import { authorizeRequest, respond } from "@/app/api/respond";
import type { WorkspaceParams } from "@/app/params";
import { parseInput } from "@/lib/server/errors";
import { contentsOf } from "@/lib/server/large-values/contents";
import { placeSchema, sourceOf } from "@/lib/server/large-values/places";

/** The rest of a large value that one of the workspace's pages shows. It is no part of the public API. */
export const GET = (request: Request, { params }: Pick<WorkspaceParams, "params">): Promise<Response> =>
  respond(async () => {
    const grant = await authorizeRequest(request, "workspace.read", { workspace: (await params).name });
    const place = parseInput(placeSchema, Object.fromEntries(new URL(request.url).searchParams));
    return largeValue(request, await contentsOf(grant, place), sourceOf(grant, place));
  });
