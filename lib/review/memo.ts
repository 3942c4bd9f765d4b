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
