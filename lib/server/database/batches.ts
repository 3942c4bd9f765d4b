/** Prisma sends SQLite at most 999 values in one statement, and an item may need two. */
const BATCH_SIZE = 450;

export function* batches<Item>(items: readonly Item[]): Generator<Item[]> {
  for (let start = 0; start < items.length; start += BATCH_SIZE) yield items.slice(start, start + BATCH_SIZE);
}
