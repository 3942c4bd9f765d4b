// Neither walk recurses: a chain of references may be as long as the configuration.
import { append } from "./maps";

/** The starting points, and all that they lead to. */
export function reachable<Item>(starts: Iterable<Item>, next: (item: Item) => Iterable<Item>): Set<Item> {
  const found = new Set(starts);
  for (const item of found) for (const other of next(item)) found.add(other);
  return found;
}

/** Each item after those that it needs. A need that would close a cycle is passed over, and its target noted. */
export function inDependencyOrder<Item>(
  items: Iterable<Item>,
  needs: (item: Item) => Iterable<Item>,
): { order: Item[]; inCycles: Item[] } {
  const isPlaced = new Map<Item, boolean>();
  const order: Item[] = [];
  const inCycles: Item[] = [];
  const stack: { item?: Item; needed: readonly Item[]; done: number }[] = [{ needed: Array.from(items), done: 0 }];
  while (stack.length > 0) {
    const top = stack[stack.length - 1];
    if (top.done === top.needed.length) {
      stack.pop();
      if (top.item === undefined) continue;
      isPlaced.set(top.item, true);
      order.push(top.item);
      continue;
    }
    const next = top.needed[top.done++];
    const state = isPlaced.get(next);
    if (state === false) inCycles.push(next);
    if (state !== undefined) continue;
    isPlaced.set(next, false);
    stack.push({ item: next, needed: Array.from(needs(next)), done: 0 });
  }
  return { order, inCycles };
}

/** Turns the edges around: what needs each item. */
export function dependantsOf<Item>(
  items: Iterable<Item>,
  needs: (item: Item) => Iterable<Item>,
): (item: Item) => readonly Item[] {
  const dependants = new Map<Item, Item[]>();
  for (const item of items) for (const needed of needs(item)) append(dependants, needed, item);
  return (item) => dependants.get(item) ?? [];
}

/** The needs that none of the others leads to. State lists all that a resource needs, which would draw as a tangle. */
export function withoutImplied<Item>(needs: readonly Item[], needsOf: (item: Item) => readonly Item[]): Item[] {
  const implied = reachable(needs.flatMap(needsOf), needsOf);
  return needs.filter((needed) => !implied.has(needed));
}
