import { authorizeRequest, respond } from "@/app/api/respond";
import { revisionsSinceSeen } from "@/lib/server/runs/lineage";

/** What differs from the plan that the reader last saw. It is no part of the public API. */
export const GET = (request: Request, { params }: Readonly<{ params: Promise<{ id: string }> }>): Promise<Response> =>
  respond(async () =>
    Response.json(await revisionsSinceSeen(await authorizeRequest(request, "run.read", { runId: (await params).id }))),
  );
