import type { IncomingMessage, ServerResponse } from "node:http";
import { performance } from "node:perf_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";

/** Short, so that the line moves. Were it counted from arrival, the calls of a burst would all start together. */
const LONGEST_AT_FRONT_MS = 250;
const LONGEST_IN_LINE_MS = 5000;
const CHECK_MS = 2;
/** Longer than a page pauses for a query. One that leaves the thread idle so long waits for its reader or the worker. */
const IDLE_CHECKS_BESIDE_PAGE = 10;

const line = pLimit(1);
let pagesInHand = 0;

function countPage(response: ServerResponse): void {
  // One that is pipelined behind another has no socket yet, and may never close.
  if (!response.socket) return;
  pagesInHand++;
  response.once("close", () => pagesInHand--);
}

async function threadIsIdle(): Promise<boolean> {
  const before = performance.eventLoopUtilization();
  await sleep(CHECK_MS);
  return performance.eventLoopUtilization(before).utilization < 0.5;
}

function gapInWork(canWait: () => boolean): Promise<void> {
  const latest = performance.now() + LONGEST_IN_LINE_MS;
  return line(async () => {
    const deadline = Math.min(latest, performance.now() + LONGEST_AT_FRONT_MS);
    for (let idleChecks = 0; canWait() && performance.now() < deadline;) {
      idleChecks = (await threadIsIdle()) ? idleChecks + 1 : 0;
      if (idleChecks >= (pagesInHand > 0 ? IDLE_CHECKS_BESIDE_PAGE : 1)) return;
    }
  });
}

/**
 * Resolves when a request may start. One thread answers them all, and a person waits for a page, so calls with an API
 * token start one by one, each when the thread has run out of work. A page then meets one of them, not a whole burst.
 */
export async function takeTurn(
  { url = "", headers, socket }: IncomingMessage,
  response: ServerResponse,
  shutdown: AbortSignal,
): Promise<void> {
  if (!/^\/(api|_next)\//.test(url)) countPage(response);
  else if (url.startsWith("/api/v1/") && headers.authorization?.match(/^Bearer /i))
    await gapInWork(() => !socket.destroyed && !shutdown.aborted);
}
