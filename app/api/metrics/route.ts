import { authorizeRequest, respond } from "@/app/api/respond";
import { readMetrics } from "@/lib/server/metrics";

export const GET = (request: Request): Promise<Response> =>
  respond(async () => {
    const { text, contentType } = await readMetrics(await authorizeRequest(request, "server.read", {}));
    return new Response(text, { headers: { "Content-Type": contentType } });
  });
