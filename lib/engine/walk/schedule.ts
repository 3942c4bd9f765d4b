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
  { items, needs, run: work, survives }: Schedule<Item>,
): Promise<boolean> {
  const unfinished = new Map<Item, Promise<void>>();
  const failed = new Set<Item>();
  let added = 0;
  let starts = 0;
  let turn = Promise.resolve();

  async function run(item: Item): Promise<void> {
    const isReady = failed.size === 0 || needs(item).every((need) => !failed.has(need) || survives?.(item, need));
    if (!isReady || execution.isStopped || !(await execution.attempt(() => work(item)))) failed.add(item);
    unfinished.delete(item);
  }
  function runInTurn(item: Item): Promise<void> {
    if (++starts % STARTS_PER_TURN === 0) turn = turn.then(() => setImmediate());
    return turn.then(() => run(item));
  }
  function start(item: Item): Promise<void> {
    const awaited = needs(item).filter((need) => unfinished.has(need));
    if (awaited.length === 0) return runInTurn(item);
    return Promise.all(awaited.map((need) => unfinished.get(need))).then(() => runInTurn(item));
  }

  for (const item of items) {
    unfinished.set(item, start(item));
    if (++added % STARTS_PER_TURN === 0) await setImmediate();
  }
  await Promise.all(unfinished.values());
  return failed.size === 0;
}
