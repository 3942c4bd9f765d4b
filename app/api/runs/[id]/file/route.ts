import { authorizeRequest, respond } from "@/app/api/respond";
import { readRunFile } from "@/lib/server/runs/files";

/** One of a run's files, beside the one that was last applied. It is no part of the public API. */
export const GET = (request: Request, { params }: Readonly<{ params: Promise<{ id: string }> }>): Promise<Response> =>
  respond(async () => {
    const grant = await authorizeRequest(request, "run.read", { runId: (await params).id });
    return Response.json(await readRunFile(grant, new URL(request.url).searchParams.get("path") ?? ""));
  });
