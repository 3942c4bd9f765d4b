import { randomUUID } from "node:crypto";
import { log, logError } from "@/lib/server/log";
import { takeDelivery } from "@/lib/server/notifications/queue";
import { takeQuestion } from "@/lib/server/queue/questions";
import { announceWorker, PRESENCE_MS, retireWorker } from "@/lib/server/queue/workers";
import { settings } from "@/lib/server/settings";
import { answers } from "./answers";
import { takeDriftCheck } from "./drift";
import { repeat, serve } from "./polling";
import { keepSpareProcess } from "./processes";
import { serveRuns } from "./queue";
import { remakeCurrentVersions, remakeOldRuns } from "./upgrade";

const QUESTIONS_AT_ONCE = 4;
const DELIVERIES_AT_ONCE = 16;
const DRIFT_CHECKS_AT_ONCE = 2;
/** A restored backup can bring runs of an earlier release at any time. */
const OLD_RUNS_MS = 60_000;

export async function runWorker(shutdown: AbortSignal): Promise<void> {
  const [id, slots] = [randomUUID(), settings().workerRuns];
  log().info({ slots }, "The worker has started");
  keepSpareProcess(shutdown);
  await Promise.all([
    repeat(PRESENCE_MS, () => announceWorker(id, slots), shutdown),
    remakeCurrentVersions(shutdown)
      .catch(logError)
      .then(() => Promise.all([serveRuns(shutdown), repeat(OLD_RUNS_MS, () => remakeOldRuns(shutdown), shutdown)])),
    serve(QUESTIONS_AT_ONCE, () => takeQuestion(answers), shutdown),
    serve(DELIVERIES_AT_ONCE, takeDelivery, shutdown, 500),
    serve(DRIFT_CHECKS_AT_ONCE, () => takeDriftCheck(shutdown), shutdown, 1000),
  ]);
  await retireWorker(id).catch(logError);
}
