import { setImmediate } from "node:timers/promises";
import type { Execution, Pending } from "@/lib/engine/execution";

type Schedule<Item> = Readonly<{
  /** Each after those that it needs. */
  items: Iterable<Item>;
  needs(item: Item): readonly Item[];
  run(item: Item): Pending;
  /** Whether the item can sort out for itself which of its parts the failure of a need affects. */
  survives?(item: Item, failed: Item): boolean;
}>;

/** Thousands that start together keep each other's garbage alive. A few at a time are mostly done before the next. */
const STARTS_PER_TURN = 32;

/** Starts each item once all that it needs has succeeded. Resolves to whether every item did. */
export async function runSchedule<Item>(
  execution: Execution,
  { items, needs, run, survives }: Schedule<Item>,
): Promise<boolean> {
  const outcomes = new Map<Item, Promise<boolean>>();
  let starts = 0;
  let turn = Promise.resolve();
  async function start(item: Item): Promise<boolean> {
    let isReady = true;
    for (const need of needs(item))
      if ((await outcomes.get(need)) === false && !survives?.(item, need)) isReady = false;
    if (++starts % STARTS_PER_TURN === 0) turn = turn.then(() => setImmediate());
    if (starts >= STARTS_PER_TURN) await turn;
    return isReady && !execution.isStopped && (await execution.attempt(() => run(item)));
  }
  for (const item of items) {
    outcomes.set(item, start(item));
    if (outcomes.size % STARTS_PER_TURN === 0) await setImmediate();
  }
  return !(await Promise.all(outcomes.values())).includes(false);
}
