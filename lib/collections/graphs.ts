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
  const placed = new Set<Item>();
  const entered = new Set<Item>();
  const inCycles: Item[] = [];
  const stack: { item?: Item; rest: Iterator<Item> }[] = [{ rest: items[Symbol.iterator]() }];
  while (stack.length > 0) {
    const { item, rest } = stack[stack.length - 1];
    const { done, value: next } = rest.next();
    if (done) {
      stack.pop();
      if (item !== undefined) placed.add(item);
    } else if (!entered.has(next)) {
      entered.add(next);
      stack.push({ item: next, rest: needs(next)[Symbol.iterator]() });
    } else if (!placed.has(next)) inCycles.push(next);
  }
  return { order: [...placed], inCycles };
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
