import { setTimeout as sleep } from "node:timers/promises";
import { readEndpoint } from "@/lib/server/hosts/connections";
import { takeDelivery } from "@/lib/server/notifications/queue";
import { type Questions, takeQuestion } from "@/lib/server/questions";
import { claimRun } from "@/lib/server/runs/leases";
import { inChild } from "./child";
import { loadJob } from "./jobs";
import { workOn } from "./runs";

const RUNS_AT_ONCE = 8;
const QUESTIONS_AT_ONCE = 4;
const DELIVERIES_AT_ONCE = 16;
const POLL_MS = 100;

type Work = () => Promise<void>;

const answers: Questions = {
  async inspect(inputs) {
    const { job } = await loadJob(inputs);
    return inChild({ minutes: 0.5 }, (evaluator) => evaluator.inspect(job));
  },
  async probe(hostId) {
    const endpoint = await readEndpoint(hostId);
    return inChild({ minutes: 0.5 }, (evaluator) => evaluator.probe(endpoint));
  },
};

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
  ]);
}
