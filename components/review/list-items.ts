import type { Entry, Section } from "@/lib/review/diff/outline";

export type Filter = Readonly<{
  text: string;
  /** The indexes of the entries that have the text elsewhere than in their address. */
  containing?: ReadonlySet<number>;
  kind: string;
  module: string;
}>;

export type ListItem =
  | Readonly<{ type: "heading"; section: Section; count: number }>
  | Readonly<{ type: "change"; index: number; entry: Entry; /** Of the one above it. */ repeats: boolean }>
  | Readonly<{ type: "more"; group: number; count: number; open: boolean }>;

type Reader = Readonly<{
  /** A selected entry is listed whatever the filter, and in full. */
  isSelected(entry: Entry): boolean;
  /** An entry that has failed leads the list. */
  hasFailed(entry: Entry): boolean;
  openGroups: ReadonlySet<number>;
}>;

/** Up to here, the rest of a group take a line each. */
const LISTED_REPEATS = 3;

export const ROOT_MODULE = "root";

export const moduleOf = (block: string): string => block.match(/^(module\.[^.]+\.)+/)?.[0].slice(0, -1) ?? ROOT_MODULE;

const passes = ({ text, containing, kind, module }: Filter, entry: Entry, index: number): boolean =>
  (kind ? entry.kind === kind : entry.kind !== "unchanged") &&
  (!module || `${moduleOf(entry.block)}.`.startsWith(`${module}.`)) &&
  (entry.key.toLowerCase().includes(text.toLowerCase()) || !!containing?.has(index));

function runsOf<Item>(items: readonly Item[], keyOf: (item: Item) => unknown): Item[][] {
  const runs: Item[][] = [];
  for (const [index, item] of items.entries())
    if (index > 0 && keyOf(item) === keyOf(items[index - 1])) runs[runs.length - 1].push(item);
    else runs.push([item]);
  return runs;
}

export function listItems(
  entries: readonly Entry[],
  filter: Filter,
  { isSelected, hasFailed, openGroups }: Reader,
): ListItem[] {
  const shown = entries.flatMap((entry, index) =>
    passes(filter, entry, index) || isSelected(entry)
      ? [{ type: "change" as const, index, entry, repeats: false }]
      : [],
  );
  const groupItems = ([first, ...rest]: typeof shown): ListItem[] => {
    const { group = 0 } = first.entry;
    const repeats = rest.map((item) => ({ ...item, repeats: true }));
    if (rest.length <= LISTED_REPEATS) return [first, ...repeats];
    const open = openGroups.has(group);
    const alone = repeats.filter(({ entry }) => isSelected(entry) && !isSelected(first.entry));
    return [first, { type: "more", group, count: rest.length, open }, ...(open ? repeats : alone)];
  };
  const others = shown.filter(({ entry }) => !hasFailed(entry));
  return [
    ...shown.filter(({ entry }) => hasFailed(entry)),
    ...runsOf(others, ({ entry }) => entry.section).flatMap((members): ListItem[] => {
      const { section } = members[0].entry;
      const heading = section === "resources" ? [] : [{ type: "heading" as const, section, count: members.length }];
      return [...heading, ...runsOf(members, ({ entry, index }) => entry.group ?? index).flatMap(groupItems)];
    }),
  ];
}
