import { setTimeout as sleep } from "node:timers/promises";
import { logError } from "@/lib/server/log";

const AFTER_FAILURE_MS = 1000;

export const pause = (milliseconds: number, signal: AbortSignal): Promise<void> =>
  sleep(milliseconds, undefined, { signal }).catch(() => {});

/** Does `work` now, and again after each pause, until `signal` is set. */
export async function repeat(milliseconds: number, work: () => Promise<void>, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    const failed = await work().catch((error: unknown) => (logError(error), true));
    await pause(Math.max(milliseconds, failed ? AFTER_FAILURE_MS : 0), signal);
  }
}
