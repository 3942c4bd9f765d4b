import { groupBy } from "@/lib/collections/maps";
import type { Cause } from "@/lib/review/causes/cause";
import type { Location } from "@/lib/review/location";
import type { Review } from "@/lib/review/review";
import type { BlockChange, ChangeView } from "./changes";
import { type ChangeKind, worstFirst } from "./kinds";

export const sections = ["resources", "moves", "imports", "outputs", "drift"] as const;
export type Section = (typeof sections)[number];

/** A change's line in the list. A page gets all of these at once, and their details a chunk at a time. */
export type Entry = BlockChange &
  Readonly<{
    order?: ChangeView["order"];
    section: Section;
    /** The index of the first entry with the same change, where there are several. They are adjacent. */
    group?: number;
  }>;

export type Detail = Pick<ChangeView, "notes" | "rows"> & Readonly<{ causes: readonly Cause[]; location?: Location }>;

/** An entry and its detail have the same index. */
export type Outline = Readonly<{ entries: readonly Entry[]; details: readonly Detail[] }>;

export const DETAILS_PER_CHUNK = 50;

const OWN_SECTIONS: Partial<Record<ChangeKind, Section>> = { move: "moves", import: "imports" };

/** The same for two changes between which a reviewer has nothing to tell. */
export const substance = ({ kind, order, notes, rows, secrets }: ChangeView): string =>
  JSON.stringify([kind, order, notes, rows.filter(({ folded }) => !folded), secrets]);

export function outlineReview({ changes, outputs, drift, graph, causes }: Review): Outline {
  const locations = new Map(graph.map(({ id, location }) => [id, location]));
  const listed = [
    ...changes.map((change) => ({ change, section: OWN_SECTIONS[change.kind] ?? "resources" })),
    ...outputs.map((change) => ({ change, section: "outputs" as const })),
    ...drift.map((change) => ({ change, section: "drift" as const })),
  ].map((item) => ({ ...item, causes: (item.section !== "drift" && causes[item.change.key]) || [] }));
  const rank = ({ change, section }: (typeof listed)[number]): number =>
    sections.indexOf(section) * worstFirst.length + worstFirst.indexOf(change.kind);

  listed.sort((one, other) => rank(one) - rank(other));
  const groups = groupBy(listed, ({ change, section, causes }) =>
    [section, change.block, substance(change), ...causes.map(({ sentence }) => sentence)].join("\n"),
  );

  const [entries, details]: [Entry[], Detail[]] = [[], []];
  for (const members of groups.values()) {
    const group = members.length > 1 ? entries.length : undefined;
    for (const { change, section, causes } of members) {
      const { key, block, kind, name, image, order, notes, rows } = change;
      entries.push({ key, block, kind, name, image, order, section, group });
      details.push({ notes, rows, causes, location: locations.get(block) });
    }
  }
  return { entries, details };
}

/** The indexes of the changes with this text in a changed attribute, its value or its cause. */
export function indexesContaining({ details }: Outline, text: string): number[] {
  const has = (within = ""): boolean => within.toLowerCase().includes(text.toLowerCase());
  return details.flatMap(({ rows, causes }, index) =>
    causes.some(({ sentence }) => has(sentence)) ||
    rows.some(({ folded, path, before, after }) => !folded && (has(path) || has(before?.text) || has(after?.text)))
      ? index
      : [],
  );
}
