const STEP = 400;

/**
 * Reads a table of any size a few rows at a time. `read` gives the first `take` rows, in the order of their keys, that
 * come after `last`.
 */
export async function* walk<Row>(read: (last: Row | undefined, take: number) => Promise<Row[]>): AsyncGenerator<Row[]> {
  for (let last: Row | undefined; ;) {
    const rows = await read(last, STEP);
    if (rows.length > 0) yield rows;
    if (rows.length < STEP) return;
    last = rows.at(-1);
  }
}
