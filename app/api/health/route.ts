import { setTimeout as sleep } from "node:timers/promises";
import { respond } from "@/app/api/respond";
import { findTrouble, tryWriting } from "@/lib/server/database/condition";
import { logError } from "@/lib/server/log";
import { liveWorkers } from "@/lib/server/queue/workers";

const [PATIENCE_MS, WRITE_PATIENCE_MS] = [5000, 100];

const atMost = <Result>(ms: number, work: Promise<Result>): Promise<Result | undefined> =>
  Promise.race([work, sleep(ms, undefined, { ref: false })]);

/** With no worker, or no room to write, the pages still work, so a load balancer should keep this process. */
export const GET = (): Promise<Response> =>
  respond(async () => {
    const workers = await atMost(PATIENCE_MS, liveWorkers().catch(logError));
    if (workers) await atMost(WRITE_PATIENCE_MS, tryWriting());
    const trouble = findTrouble();
    if (!workers)
      return Response.json(
        { status: "down", database: "down", workers: null, problem: trouble?.problem },
        { status: 503 },
      );
    const status = workers.count > 0 && !trouble ? "ok" : "degraded";
    return Response.json({ status, database: "ok", workers: workers.count, ...trouble });
  });
