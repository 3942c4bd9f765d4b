import type { Session } from "./session";

type Schedule<Item> = Readonly<{
  /** Each after those that it needs. */
  items: Iterable<Item>;
  needs(item: Item): readonly Item[];
  run(item: Item): Promise<void>;
  /** Whether the item can sort out for itself which of its parts the failure of a need affects. */
  survives?(item: Item, failed: Item): boolean;
}>;

/** Starts each item once all that it needs has succeeded. Resolves to whether every item did. */
export async function runSchedule<Item>(
  session: Session,
  { items, needs, run, survives }: Schedule<Item>,
): Promise<boolean> {
  const outcomes = new Map<Item, Promise<boolean>>();
  async function start(item: Item): Promise<boolean> {
    let isReady = true;
    for (const need of needs(item))
      if ((await outcomes.get(need)) === false && !survives?.(item, need)) isReady = false;
    return isReady && !session.isStopped && session.attempt(() => run(item));
  }
  for (const item of items) outcomes.set(item, start(item));
  return !(await Promise.all(outcomes.values())).includes(false);
}
