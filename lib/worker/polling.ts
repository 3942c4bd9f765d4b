import { setTimeout as sleep } from "node:timers/promises";
import { logError } from "@/lib/server/log";

const POLL_MS = 100;
const AFTER_FAILURE_MS = 2000;

export type Work = () => Promise<void>;

export const pause = (milliseconds: number, signal: AbortSignal): Promise<void> =>
  sleep(milliseconds, undefined, { signal }).catch(() => {});

/** A pause that also ends when the `serve` that forked this process says that there may be work. */
function rest(milliseconds: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(end, milliseconds);
    function end(): void {
      clearTimeout(timer);
      process.off("message", end);
      signal.removeEventListener("abort", end);
      resolve();
    }
    process.on("message", end);
    signal.addEventListener("abort", end);
  });
}

/** Does `work` now, and again after each pause, until `signal` is set. */
export async function repeat(milliseconds: number, work: Work, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await work().catch(logError);
    await pause(milliseconds, signal);
  }
}

/** Takes work while there is room for it, and once `shutdown` is set waits for what it has taken. */
export async function serve(
  limit: number,
  take: () => Promise<Work | undefined>,
  shutdown: AbortSignal,
  pollMs = POLL_MS,
): Promise<void> {
  const running = new Set<Promise<void>>();
  while (!shutdown.aborted) {
    try {
      const work = running.size < limit ? await take() : undefined;
      if (work) {
        const task = work()
          .catch(logError)
          .finally(() => running.delete(task));
        running.add(task);
      } else await rest(pollMs, shutdown);
    } catch (error) {
      logError(error);
      await pause(AFTER_FAILURE_MS, shutdown);
    }
  }
  await Promise.all(running);
}
