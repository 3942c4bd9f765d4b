import { setTimeout as sleep } from "node:timers/promises";
import { respond } from "@/app/api/respond";
import { logError } from "@/lib/server/log";
import { liveWorkers } from "@/lib/server/queue/workers";

const PATIENCE_MS = 5000;

/** With no worker the pages still work, so a load balancer should keep this process. */
export const GET = (): Promise<Response> =>
  respond(async () => {
    const workers = await Promise.race([liveWorkers().catch(logError), sleep(PATIENCE_MS, undefined, { ref: false })]);
    if (!workers) return Response.json({ status: "down", database: "down", workers: null }, { status: 503 });
    return Response.json({ status: workers.count > 0 ? "ok" : "degraded", database: "ok", workers: workers.count });
  });
