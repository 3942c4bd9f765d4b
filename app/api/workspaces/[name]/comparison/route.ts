import { authorizeRequest, respond } from "@/app/api/respond";
import { reviewPart } from "@/app/api/review-part";
import { serialsIn, type WorkspaceParams } from "@/app/params";
import { sceneOfComparison } from "@/lib/server/health/services";
import { openComparison, rangeOf } from "@/lib/server/history/compare";

/** Two state versions compared, a part at a time. It is no part of the public API. */
export const GET = (request: Request, { params }: Pick<WorkspaceParams, "params">): Promise<Response> =>
  respond(async () => {
    const grant = await authorizeRequest(request, "workspace.read", { workspace: (await params).name });
    const range = await rangeOf(grant, serialsIn(new URL(request.url).searchParams.getAll("version")));
    const open = await openComparison(grant, range);
    const place = { in: "comparison", earlier: range.from, later: range.to } as const;
    return reviewPart(request, grant, open, place, () => sceneOfComparison(grant, range, open.review));
  });
