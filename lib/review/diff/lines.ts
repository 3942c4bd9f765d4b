import { diffArrays } from "diff/lib/diff/array.js";

/** A line with both numbers is unchanged. One with only `after` was added, and one with only `before` removed. */
export type DiffLine = Readonly<{ text: string; before?: number; after?: number }>;

/** Lines that are left out, by their indexes. `to` is not one of them. */
export type Fold = Readonly<{ from: number; to: number; changed: number }>;

/** Past this, all between the first and the last difference counts as rewritten. */
const MOST_EDITS = 2000;
const CONTEXT = 3;
/** So many lines of a file show at first, and so many more with each click. */
export const LINES_AT_ONCE = 300;

export const isChanged = ({ before, after }: DiffLine): boolean => !before || !after;

const linesOf = (text: string): string[] => (text ? text.replace(/\n$/, "").split("\n") : []);

export function compareLines(earlier: string, later: string): DiffLine[] {
  const [olds, news] = [linesOf(earlier), linesOf(later)];
  const shared = Math.min(olds.length, news.length);
  let [head, tail] = [0, 0];
  while (head < shared && olds[head] === news[head]) head++;
  while (head + tail < shared && olds.at(-1 - tail) === news.at(-1 - tail)) tail++;
  const [gone, come] = [olds, news].map((side) => side.slice(head, side.length - tail));
  const compared = gone.length > 0 && come.length > 0 && diffArrays(gone, come, { maxEditLength: MOST_EDITS });
  const parts: readonly Readonly<{ value: string[]; added?: boolean; removed?: boolean }>[] = [
    { value: news.slice(0, head) },
    ...(compared || [
      { value: gone, removed: true },
      { value: come, added: true },
    ]),
    { value: news.slice(news.length - tail) },
  ];
  let [before, after] = [0, 0];
  return parts.flatMap(({ value, added, removed }) =>
    value.map((text) => ({ text, before: added ? undefined : ++before, after: removed ? undefined : ++after })),
  );
}

/**
 * The indexes of the lines to show, with folds for the rest. Shown are the first changes with the lines around them (or,
 * with no change, the first lines), the `pinned` lines with theirs, and the `opened` ranges.
 */
export function foldLines(
  lines: readonly DiffLine[],
  pinned: Iterable<number>,
  opened: readonly (readonly [from: number, to: number])[],
): (number | Fold)[] {
  const shown = new Uint8Array(lines.length);
  const showAround = (index: number): unknown => shown.fill(1, Math.max(index - CONTEXT, 0), index + CONTEXT + 1);
  const changes = lines.flatMap((line, index) => (isChanged(line) ? index : []));
  changes.forEach(showAround);
  if (changes.length === 0) shown.fill(1);
  let count = 0;
  const pastLimit = shown.findIndex((one) => (count += one) > LINES_AT_ONCE);
  if (pastLimit >= 0) shown.fill(0, pastLimit);
  for (const index of pinned) showAround(index);
  for (const [from, to] of opened) shown.fill(1, from, to);

  const parts: (number | Fold)[] = [];
  for (let from = 0, to; from < lines.length; from = to) {
    to = from + 1;
    while (!shown[from] && to < lines.length && !shown[to]) to++;
    // A fold of one line would take the line's own room.
    parts.push(to === from + 1 ? from : { from, to, changed: lines.slice(from, to).filter(isChanged).length });
  }
  return parts;
}

/** What one click on a fold opens: its ends that touch shown lines. */
export function endsOf({ from, to }: Fold, length: number): [from: number, to: number][] {
  const size = Math.min(from > 0 && to < length ? LINES_AT_ONCE / 2 : LINES_AT_ONCE, to - from);
  const [start, end]: [number, number][] = [
    [from, from + size],
    [to - size, to],
  ];
  return to === length ? [start] : from === 0 ? [end] : [start, end];
}
