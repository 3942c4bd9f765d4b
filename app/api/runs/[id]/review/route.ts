import { authorizeRequest, respond } from "@/app/api/respond";
import { reviewPart } from "@/app/api/review-part";
import { sceneOfRun } from "@/lib/server/health/services";
import { openPlan } from "@/lib/server/runs/plans";

/** The run page's plan, a part at a time. It is no part of the public API. */
export const GET = (request: Request, { params }: Readonly<{ params: Promise<{ id: string }> }>): Promise<Response> =>
  respond(async () => {
    const grant = await authorizeRequest(request, "run.read", { runId: (await params).id });
    const open = await openPlan(grant.run);
    return reviewPart(request, grant, open, { in: "run", run: grant.run.id }, () => sceneOfRun(grant, open.review));
  });
