/** Prisma sends SQLite at most 999 values in one statement. */
const BATCH_SIZE = 500;

export function* batches<Item>(items: readonly Item[]): Generator<Item[]> {
  for (let start = 0; start < items.length; start += BATCH_SIZE) yield items.slice(start, start + BATCH_SIZE);
}
