/** Prisma sends SQLite at most 999 values in one statement, and an item may need two. */
const BATCH_SIZE = 450;

export function* batches<Item>(items: readonly Item[]): Generator<Item[]> {
  for (let start = 0; start < items.length; start += BATCH_SIZE) yield items.slice(start, start + BATCH_SIZE);
}

/** What a query gives for each batch of the items, as one list. */
export async function inBatches<Item, Row>(
  items: readonly Item[],
  read: (batch: Item[]) => Promise<Row[]>,
): Promise<Row[]> {
  const lists: Row[][] = [];
  for (const batch of batches(items)) lists.push(await read(batch));
  return lists.flat();
}
