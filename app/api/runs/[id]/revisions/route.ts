import { authorizeRequest, respond } from "@/app/api/respond";
import { withRowsAbridged } from "@/lib/server/large-values/abridge";
import { sourceOf } from "@/lib/server/large-values/places";
import { revisionsSinceSeen } from "@/lib/server/runs/lineage";

/** What differs from the plan that the reader last saw. It is no part of the public API. */
export const GET = (request: Request, { params }: Readonly<{ params: Promise<{ id: string }> }>): Promise<Response> =>
  respond(async () => {
    const grant = await authorizeRequest(request, "run.read", { runId: (await params).id });
    const source = sourceOf(grant, { in: "revisions", run: grant.run.id });
    return Response.json((await revisionsSinceSeen(grant)).map((revision) => withRowsAbridged(revision, source)));
  });
