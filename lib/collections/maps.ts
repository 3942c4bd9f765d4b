export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) append(groups, keyOf(item), item);
  return groups;
}

export function append<Item, Key>(groups: Map<Key, Item[]>, key: Key, item: Item): void {
  const group = groups.get(key);
  if (group) group.push(item);
  else groups.set(key, [item]);
}

/** `new Map(map)` makes a pair for each entry, and takes several times as long. */
export function copyOf<Key, Item>(map: ReadonlyMap<Key, Item>): Map<Key, Item> {
  const copy = new Map<Key, Item>();
  map.forEach((item, key) => copy.set(key, item));
  return copy;
}

type Store<Key, Item> = Readonly<{
  get(key: Key): Item | undefined;
  has(key: Key): boolean;
  set(key: Key, item: Item): unknown;
}>;

/** What the store has at the key, which is made the first time. */
export function remember<Key, Item>(store: Store<Key, Item>, key: Key, make: () => NoInfer<Item>): Item {
  const known = store.get(key);
  if (known !== undefined || store.has(key)) return known!;
  const made = make();
  store.set(key, made);
  return made;
}

/** Gives a `remember` for pairs. What it keeps goes when the first does. */
export function pairCache<Item>(): (first: object, second: unknown, make: () => Item) => Item {
  const stores = new WeakMap<object, Map<unknown, Item>>();
  const newStore = (): Map<unknown, Item> => new Map();
  return (first, second, make) =>
    stores.get(first)?.get(second) ?? remember(remember(stores, first, newStore), second, make);
}

export function sameEntries<T>(
  a: ReadonlyMap<string, T>,
  b: ReadonlyMap<string, T>,
  same: (a: T, b: T) => boolean,
): boolean {
  if (a.size !== b.size) return false;
  // Unlike for-of, this makes no pair for each entry.
  let isSame = true;
  a.forEach((item, key) => (isSame &&= b.has(key) && same(item, b.get(key)!)));
  return isSame;
}

export const sameItems = <T>(a: readonly T[], b: readonly T[], same: (a: T, b: T) => boolean): boolean =>
  a.length === b.length && a.every((item, index) => same(item, b[index]));
