import { groupBy } from "@/lib/collections/maps";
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
  /** An entry that has failed leads the list, whatever the filter. */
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

export function listItems(
  entries: readonly Entry[],
  filter: Filter,
  { isSelected, hasFailed, openGroups }: Reader,
): ListItem[] {
  const shown = entries.flatMap((entry, index) =>
    passes(filter, entry, index) || isSelected(entry) || hasFailed(entry)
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
    ...[...groupBy(others, ({ entry }) => entry.section)].flatMap(([section, members]): ListItem[] => {
      const heading = section === "resources" ? [] : [{ type: "heading" as const, section, count: members.length }];
      const groups = groupBy(members, ({ entry, index }) => entry.group ?? index);
      return [...heading, ...[...groups.values()].flatMap(groupItems)];
    }),
  ];
}
