import type { IncomingMessage, ServerResponse } from "node:http";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";

const LONGEST_WAIT_MS = 2000;
/** A page that takes longer is waiting for its reader or for the worker, not for this thread. */
const STALLED_PAGE_MS = 10_000;
const CHECK_MS = 5;

const line = pLimit(1);
const pagesInHand = new Set<ServerResponse>();

function countPage(response: ServerResponse): void {
  const forget = (): void => {
    pagesInHand.delete(response);
    clearTimeout(timer);
  };
  const timer = setTimeout(forget, STALLED_PAGE_MS);
  pagesInHand.add(response.once("close", forget));
}

function gapBetweenPages(): Promise<void> {
  const deadline = performance.now() + LONGEST_WAIT_MS;
  return line(async () => {
    // A page that was asked for during the last call is not counted until its socket has been read.
    await nextTurn();
    while (pagesInHand.size > 0 && performance.now() < deadline) await sleep(CHECK_MS);
  });
}

/**
 * Resolves when a request may start. One thread answers them all, and a person waits for a page, so calls with an API
 * token start one by one in the gaps between pages.
 */
export async function takeTurn({ url = "", headers }: IncomingMessage, response: ServerResponse): Promise<void> {
  if (!/^\/(api|_next)\//.test(url)) countPage(response);
  else if (headers.authorization?.match(/^Bearer /i)) await gapBetweenPages();
}
