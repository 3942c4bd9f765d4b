import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { RETRY_MS } from "@/lib/server/database/sqlite";
import { collectYoungGarbage } from "./garbage";

/** A request waits for a turn of the event loop after each of its queries, so it waits this long many times over. */
const SLICE_MS = 1;

/** For a long loop of short steps to await, as a promise that is ready gives no other request a turn. */
export function pacer(): () => Promise<void> {
  let start = performance.now();
  return async () => {
    if (performance.now() - start < SLICE_MS) return;
    collectYoungGarbage();
    await nextTurn();
    start = performance.now();
  };
}

/** For between long steps. A request takes several turns, and whoever waits for the write lock asks for it only this often. */
export const letOthersIn = (): Promise<void> => sleep(RETRY_MS);
