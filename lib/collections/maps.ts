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

type Store<Key, Item> = Readonly<{
  get(key: Key): Item | undefined;
  has(key: Key): boolean;
  set(key: Key, item: Item): unknown;
}>;

/** What the store has at the key, which is made the first time. */
export function remember<Key, Item>(store: Store<Key, Item>, key: Key, make: () => NoInfer<Item>): Item {
  if (!store.has(key)) store.set(key, make());
  return store.get(key)!;
}

/** Gives a `remember` for pairs of objects. What it keeps goes when either object does. */
export function pairCache<Item>(): (first: object, second: object, make: () => Item) => Item {
  const stores = new WeakMap<object, WeakMap<object, Item>>();
  return (first, second, make) => {
    const store = remember(stores, first, () => new WeakMap());
    return remember(store, second, make);
  };
}
