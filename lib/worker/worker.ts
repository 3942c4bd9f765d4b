import { setTimeout as sleep } from "node:timers/promises";
import { takeDelivery } from "@/lib/server/notifications/queue";
import { takeQuestion } from "@/lib/server/questions";
import { claimRun } from "@/lib/server/runs/leases";
import { answers } from "./answers";
import { takeDriftCheck } from "./drift";
import { workOn } from "./runs";

const RUNS_AT_ONCE = 8;
const QUESTIONS_AT_ONCE = 4;
const DELIVERIES_AT_ONCE = 16;
const DRIFT_CHECKS_AT_ONCE = 2;
const POLL_MS = 100;

type Work = () => Promise<void>;

/** Takes work while there is room for it, and once `shutdown` is set waits for what it has taken. */
async function serve(limit: number, take: () => Promise<Work | undefined>, shutdown: AbortSignal): Promise<void> {
  const running = new Set<Promise<void>>();
  while (!shutdown.aborted) {
    const work = running.size < limit ? await take().catch(console.error) : undefined;
    if (work) {
      const task = work()
        .catch(console.error)
        .finally(() => running.delete(task));
      running.add(task);
    } else await sleep(POLL_MS);
  }
  await Promise.all(running);
}

export async function runWorker(shutdown: AbortSignal): Promise<void> {
  const takeRun = async (): Promise<Work | undefined> => {
    const lease = await claimRun();
    return lease && (() => workOn(lease, shutdown));
  };
  await Promise.all([
    serve(RUNS_AT_ONCE, takeRun, shutdown),
    serve(QUESTIONS_AT_ONCE, () => takeQuestion(answers), shutdown),
    serve(DELIVERIES_AT_ONCE, takeDelivery, shutdown),
    serve(DRIFT_CHECKS_AT_ONCE, () => takeDriftCheck(shutdown), shutdown),
  ]);
}
