// A page gets only the start of a large value, with an address for the rest. That address names the value by its hash, and
// says where to look for it. So it is found among what its reader is shown at that moment, and never anywhere else.
import { groupBy } from "@/lib/collections/maps";
import type { DiffRow } from "@/lib/review/diff/rows";
import type { Abridged } from "@/lib/secrets/redacted";
import { keyedHash } from "@/lib/server/storage/vault";

/** In characters: a text that a page has whole, and what it has of a longer one. */
const [LONGEST_TEXT, EXCERPT, BEFORE_DIFFERENCE] = [10_000, 160, 40];

/** How much of one attribute's rows comes with the page, and how much with each click. */
const [FIRST_ROOM, LATER_ROOM] = [20_000, 100_000];
const ROOM_OF_A_ROW = 100;

type Texted = Readonly<{ text?: string | null }>;

const idOf = (text: string): string => `${text.length}-${keyedHash(text).slice(0, 32)}`;

/** `source` is the address at which the value can be found. */
export function abridgeText<Value extends Texted>(value: Value, source: string, from = 0): Value & Abridged {
  const { text } = value;
  if (!text || text.length <= LONGEST_TEXT) return value;
  const excerpt = `${from > 0 ? "…" : ""}${text.slice(from, from + EXCERPT)}${from + EXCERPT < text.length ? "…" : ""}`;
  return { ...value, text: excerpt, whole: { url: `${source}&text=${idOf(text)}`, length: text.length } };
}

/** Where both sides are long, their excerpts show the first difference. */
function abridgeRow(row: DiffRow, source: string): DiffRow {
  const { before, after } = row;
  const [old, next] = [before?.text ?? "", after?.text ?? ""];
  if (Math.max(old.length, next.length) <= LONGEST_TEXT) return row;
  let same = 0;
  if (old !== next && Math.min(old.length, next.length) > LONGEST_TEXT) while (old[same] === next[same]) same++;
  const from = Math.max(0, same - BEFORE_DIFFERENCE);
  return {
    ...row,
    before: before && abridgeText(before, source, from),
    after: after && abridgeText(after, source, from),
  };
}

/** How many of the first rows fit, which is at least one. */
function countFitting(rows: readonly DiffRow[], room: number): number {
  const roomOf = (text = ""): number => (text.length > LONGEST_TEXT ? EXCERPT : text.length);
  const past = rows.findIndex(
    ({ path, before, after }) => (room -= ROOM_OF_A_ROW + path.length + roomOf(before?.text) + roomOf(after?.text)) < 0,
  );
  return past < 0 ? rows.length : Math.max(past, 1);
}

const attributeOf = ({ path }: DiffRow): string => path.match(/^[^.[]*/)![0];

/** Each attribute's rows that do not all fit. Those that change are apart, so that the others cannot crowd them out. */
const largeGroups = (rows: readonly DiffRow[]): DiffRow[][] =>
  countFitting(rows, FIRST_ROOM) === rows.length
    ? []
    : [...groupBy(rows, (row) => `${!row.folded} ${attributeOf(row)}`).values()].filter(
        (group) => countFitting(group, FIRST_ROOM) < group.length,
      );

function restOf(group: readonly DiffRow[], from: number, source: string): DiffRow {
  const rest = group.slice(from);
  return {
    path: `${attributeOf(rest[0])}[…]`,
    change: rest.every(({ change }) => change === rest[0].change) ? rest[0].change : "change",
    forcesReplacement: rest.some(({ forcesReplacement }) => forcesReplacement) || undefined,
    folded: rest[0].folded,
    more: { url: `${source}&rows=${idOf(JSON.stringify(group))}&from=${from}`, count: rest.length },
  };
}

export function abridgeRows(rows: readonly DiffRow[], source: string): DiffRow[] {
  const standIns = new Map<DiffRow, DiffRow[]>();
  for (const group of largeGroups(rows)) {
    const count = countFitting(group, FIRST_ROOM);
    for (const row of group.slice(count)) standIns.set(row, []);
    standIns.set(group[count], [restOf(group, count, source)]);
  }
  return rows.flatMap((row) => standIns.get(row) ?? abridgeRow(row, source));
}

/** The same, for whatever has rows. */
export const withRowsAbridged = <Item extends Readonly<{ rows: readonly DiffRow[] }>>(
  item: Item,
  source: string,
): Item => ({
  ...item,
  rows: abridgeRows(item.rows, source),
});

export const findText = (values: readonly (Texted | undefined)[], id: string): string | undefined =>
  values.find((value) => value?.text?.length === parseInt(id) && idOf(value.text) === id)?.text ?? undefined;

/** The next rows of a large attribute, which may end in another row that stands for more. */
export function findRows(
  lists: readonly (readonly DiffRow[])[],
  id: string,
  from: number,
  source: string,
): DiffRow[] | undefined {
  const group = lists.flatMap(largeGroups).find((rows) => idOf(JSON.stringify(rows)) === id);
  if (!group) return undefined;
  const to = from + countFitting(group.slice(from), LATER_ROOM);
  const rows = group.slice(from, to).map((row) => abridgeRow(row, source));
  return to < group.length ? [...rows, restOf(group, to, source)] : rows;
}
