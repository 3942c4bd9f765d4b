import { respond } from "@/app/api/respond";
import { receiveWebhook } from "@/lib/server/git/webhook";

/** A repository's webhook. Its signature stands in for signing in. */
export const POST = (request: Request, { params }: Readonly<{ params: Promise<{ id: string }> }>): Promise<Response> =>
  respond(async () => {
    await receiveWebhook((await params).id, request);
    return Response.json({}, { status: 202 });
  });
