import { groupBy } from "@/lib/collections/maps";
import type { ChangeKind } from "@/lib/review/diff/kinds";
import type { Entry, Section } from "@/lib/review/diff/outline";

export type Filter = Readonly<{
  text: string;
  /** The indexes of the entries that have the text elsewhere than in their address. */
  containing?: ReadonlySet<number>;
  kind: string;
  module: string;
}>;

export const groupings = ["cause", "action", "module"] as const;
export type Grouping = (typeof groupings)[number];

/** A heading has a title, or the index of a cause. */
export type Heading = Readonly<{ type: "heading"; id: string; title: string | number; count: number; isOpen: boolean }>;

export type ChangeItem = Readonly<{
  type: "change";
  id: string;
  /** One entry, or a block's instances with the same change. `index` is the first one's. */
  entries: readonly Entry[];
  index: number;
  /** What choosing it selects. */
  target: string;
  /** It has the same change as the row above it. */
  repeats: boolean;
  /** For several entries, whether each has a row below. */
  isOpen?: boolean;
  /** It is one of those rows. */
  isInstance?: boolean;
  /** The cause in its heading. */
  under?: number;
}>;

export type ListItem = Heading | ChangeItem;

type Reader = Readonly<{
  grouping: Grouping;
  /** The address of a block or an instance. What is selected is listed whatever the filter. */
  selection: string;
  /** An entry that has failed leads the list, whatever the filter. */
  hasFailed(entry: Entry): boolean;
  /** The ids of the headings that were closed, and of the rows that were opened. */
  toggled: ReadonlySet<string>;
}>;

type Listed = Readonly<{ entry: Entry; index: number }>;

const SECTIONS: Record<Exclude<Section, "resources">, string> = {
  moves: "Moves",
  imports: "Imports",
  outputs: "Outputs",
  drift: "Changed outside Plandock",
};

const WITHOUT_CAUSE: Partial<Record<ChangeKind, string>> = {
  create: "New",
  destroy: "Removed",
  unchanged: "Unchanged",
};

export const ROOT_MODULE = "root";

export const moduleOf = (block: string): string => block.match(/^(module\.[^.]+\.)+/)?.[0].slice(0, -1) ?? ROOT_MODULE;

const passes = ({ text, containing, kind, module }: Filter, entry: Entry, index: number): boolean =>
  (kind ? entry.kind === kind : entry.kind !== "unchanged") &&
  (!module || `${moduleOf(entry.block)}.`.startsWith(`${module}.`)) &&
  (entry.key.toLowerCase().includes(text.toLowerCase()) || !!containing?.has(index));

/** What several objects' names have in common, as `worker` for `worker-1` and `worker-2`. */
export function sharedName([{ name: first = "" }, ...rest]: readonly Entry[]): string | undefined {
  let stem = first;
  for (const { name = "" } of rest) while (!name.startsWith(stem)) stem = stem.slice(0, -1);
  const isWhole = rest.every(({ name }) => name === first);
  if (isWhole) return first || undefined;
  // The stem may end inside a word.
  const endsAtNumber = !/[-_.:]/.test(stem) && /^\d*$/.test(first.slice(stem.length));
  return stem.replace(endsAtNumber ? /\d+$/ : /[-_.:]?[^-_.:]*$/, "") || undefined;
}

export const isSelected = ({ key, block }: Entry, selection: string): boolean =>
  selection === key || selection === block;

/** Where a plan has no causes, grouping by cause leaves its resources with no heading. */
function titleOf({ section, kind, block, causes }: Entry, grouping: Grouping, hasCauses: boolean): string | number {
  if (section !== "resources") return SECTIONS[section];
  if (grouping === "action") return kind[0].toUpperCase() + kind.slice(1);
  if (grouping === "module") return moduleOf(block) === ROOT_MODULE ? "Root module" : moduleOf(block);
  return causes?.[0] ?? (hasCauses ? (WITHOUT_CAUSE[kind] ?? "Other changes") : "");
}

function rowOf({ entry, index }: Listed, rest?: Partial<ChangeItem>): ChangeItem {
  const id = entry.section === "drift" ? `${entry.key} (drift)` : entry.key;
  return { type: "change", id, entries: [entry], index, target: entry.key, repeats: false, ...rest };
}

export function listItems(
  entries: readonly Entry[],
  filter: Filter,
  { grouping, selection, hasFailed, toggled }: Reader,
): ListItem[] {
  const shown = entries.flatMap((entry, index) =>
    passes(filter, entry, index) || isSelected(entry, selection) || hasFailed(entry) ? { entry, index } : [],
  );
  const instances = groupBy(entries, ({ block, section }) => `${section === "drift"} ${block}`);
  const hasCauses = entries.some(({ causes }) => causes);

  function instanceRows(members: readonly Listed[], shared: Partial<ChangeItem>): ChangeItem[] {
    const first = rowOf(members[0], shared);
    if (members.length === 1) return [first];
    const { block, section } = members[0].entry;
    const isBlock = instances.get(`${section === "drift"} ${block}`)?.length === members.length;
    const target = isBlock ? block : first.target;
    const id = `${isBlock ? first.id.replace(first.target, () => block) : first.id} ×${members.length}`;
    const isOpen = toggled.has(id);
    const listed = members.filter(({ entry }) => isOpen || (entry.key === selection && selection !== target));
    return [
      { ...first, id, target, isOpen, entries: members.map(({ entry }) => entry) },
      ...listed.map((member) => rowOf(member, { ...shared, repeats: true, isInstance: true })),
    ];
  }

  const rowsOf = (members: readonly Listed[], under?: number): ChangeItem[] =>
    [...groupBy(members, ({ entry, index }) => entry.alike ?? entry.group ?? index).values()].flatMap((alike) =>
      [...groupBy(alike, ({ entry, index }) => entry.group ?? index).values()].flatMap((group, at) =>
        instanceRows(group, { repeats: at > 0, under }),
      ),
    );

  const others = shown.filter(({ entry }) => !hasFailed(entry));
  return [
    ...shown.filter(({ entry }) => hasFailed(entry)).map((listed) => rowOf(listed)),
    ...[...groupBy(others, ({ entry }) => titleOf(entry, grouping, hasCauses))].flatMap(([title, members]) => {
      if (title === "") return rowsOf(members);
      const id = `heading ${title}`;
      const isOpen = !toggled.has(id);
      const listed = isOpen ? members : members.filter(({ entry }) => isSelected(entry, selection));
      const heading: ListItem = { type: "heading", id, title, count: members.length, isOpen };
      return [heading, ...rowsOf(listed, typeof title === "number" ? title : undefined)];
    }),
  ];
}

/** What to select for the next change, or with a `step` of -1 for the previous one. At either end it stays. */
export function stepFrom(items: readonly ListItem[], selection: string, step: 1 | -1): string {
  const rows = items.filter((item) => item.type === "change");
  const targets = [...new Set(rows.map(({ target }) => target))];
  const holder = rows.find(({ entries }) => entries.some((entry) => isSelected(entry, selection)));
  const at = targets.indexOf(targets.includes(selection) ? selection : (holder?.target ?? ""));
  return (at < 0 ? targets.at(step === 1 ? 0 : -1) : targets[at + step]) ?? selection;
}
