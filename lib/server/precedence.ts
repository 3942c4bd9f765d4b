import type { IncomingMessage, ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";

/** For the first in line. Were it counted from arrival, a burst of calls would all run out of patience together. */
const LONGEST_WAIT_MS = 250;
const CHECK_MS = 2;
/** Longer than a page pauses for a query. One that leaves the thread idle so long waits for its reader or the worker. */
const IDLE_CHECKS_BESIDE_PAGE = 10;

const line = pLimit(1);
let pagesInHand = 0;

async function threadIsIdle(): Promise<boolean> {
  const before = performance.eventLoopUtilization();
  await sleep(CHECK_MS);
  return performance.eventLoopUtilization(before).utilization < 0.5;
}

async function gapInWork(): Promise<void> {
  const deadline = performance.now() + LONGEST_WAIT_MS;
  for (let idleChecks = 0; performance.now() < deadline;) {
    idleChecks = (await threadIsIdle()) ? idleChecks + 1 : 0;
    if (idleChecks >= (pagesInHand > 0 ? IDLE_CHECKS_BESIDE_PAGE : 1)) return;
  }
}

/**
 * Resolves when a request may start. One thread answers them all, and a person waits for a page, so calls with an API
 * token start one by one, each when the thread has run out of work. A page then meets one of them, not a whole burst.
 */
export async function takeTurn({ url = "", headers }: IncomingMessage, response: ServerResponse): Promise<void> {
  if (!/^\/(api|_next)\//.test(url)) {
    pagesInHand++;
    response.once("close", () => pagesInHand--);
  } else if (headers.authorization?.match(/^Bearer /i)) await line(gapInWork);
}
