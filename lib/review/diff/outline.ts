import { groupBy, remember } from "@/lib/collections/maps";
import type { Cause } from "@/lib/review/causes/cause";
import { type Root, rootOf } from "@/lib/review/causes/roots";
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
    /** The index of the first entry of any block whose attributes change in the same way, if that is another. */
    alike?: number;
    /** What it goes back to, as indexes of the outline's causes. What forces a replacement is first. */
    causes?: readonly number[];
  }>;

/** What several changes may go back to, told so that it needs none of them beside it. */
export type RootCause = Pick<Cause, "kind" | "sentence" | "location">;

export type Detail = Pick<ChangeView, "notes" | "rows" | "ids" | "imageDigest"> &
  Readonly<{ causes: readonly (Cause & Readonly<{ root?: number }>)[]; location?: Location }>;

/** An entry and its detail have the same index. */
export type Outline = Readonly<{ entries: readonly Entry[]; details: readonly Detail[]; causes: readonly RootCause[] }>;

export const DETAILS_PER_CHUNK = 50;

const OWN_SECTIONS: Partial<Record<ChangeKind, Section>> = { move: "moves", import: "imports" };

/** The same for two changes between which a reviewer has nothing to tell. */
export const substance = ({ kind, order, notes, rows, secrets }: ChangeView): string =>
  JSON.stringify([kind, order, notes, rows.filter(({ folded }) => !folded), secrets]);

function tellRoot({ cause: { kind, sentence, location }, key }: Root): RootCause {
  if (kind === "taint") return { kind, sentence: `${key} is tainted` };
  return { kind, sentence: kind === "request" ? `the replacement of ${key} was asked for` : sentence, location };
}

export function outlineReview({ changes, outputs, drift, graph, causes }: Review): Outline {
  const locations = new Map(graph.map(({ id, location }) => [id, location]));
  const listed = [
    ...changes.map((change) => ({ change, section: OWN_SECTIONS[change.kind] ?? "resources" })),
    ...outputs.map((change) => ({ change, section: "outputs" as const })),
    ...drift.map((change) => ({ change, section: "drift" as const })),
  ].map((item) => ({
    ...item,
    same: substance(item.change),
    causes: (item.section !== "drift" && causes[item.change.key]) || [],
  }));
  const rank = ({ change, section }: (typeof listed)[number]): number =>
    sections.indexOf(section) * worstFirst.length + worstFirst.indexOf(change.kind);

  listed.sort((one, other) => rank(one) - rank(other));
  const groups = groupBy(listed, ({ change, section, causes, same }) =>
    [section, change.block, same, ...causes.map(({ sentence }) => sentence)].join("\n"),
  );

  const [entries, details, roots]: [Entry[], Detail[], RootCause[]] = [[], [], []];
  const [rootIndexes, firstAlike] = [new Map<string, number>(), new Map<string, number>()];
  function rootIndex({ key, kind }: ChangeView, cause: Cause): number | undefined {
    // A new object's attributes have causes only for why they are not yet known.
    if ((kind === "create" || kind === "read") && cause.attribute) return undefined;
    const root = tellRoot(rootOf(causes, { cause, key }));
    return root.kind === "unknown" ? undefined : remember(rootIndexes, root.sentence, () => roots.push(root) - 1);
  }
  const digests = new Map(
    changes.flatMap(({ name, imageDigest, image }) => (name && !image ? [[name, imageDigest]] : [])),
  );

  for (const members of groups.values()) {
    const group = members.length > 1 ? entries.length : undefined;
    for (const { change, section, causes: own, same } of members) {
      const { key, block, kind, name, formerName, image, order, notes, rows, ids } = change;
      const rooted = own.map((cause) => ({ ...cause, root: rootIndex(change, cause) }));
      const indexes = [...new Set(rooted.flatMap(({ root }) => root ?? []))];
      const likeness = JSON.stringify([section, same, indexes, image]);
      const alike = rows.some(({ folded }) => !folded)
        ? remember(firstAlike, likeness, () => entries.length)
        : undefined;
      entries.push({
        ...{ key, block, kind, name, formerName, image, order, section, group },
        alike: alike === entries.length ? undefined : alike,
        causes: indexes.length > 0 ? indexes : undefined,
      });
      const imageDigest = image?.after && (change.imageDigest ?? digests.get(image.after));
      details.push({ notes, rows, ids, imageDigest, causes: rooted, location: locations.get(block) });
    }
  }
  return { entries, details, causes: roots };
}

/** The indexes of the changes with this text in their name, their image, a changed attribute, its value or its cause. */
export function indexesContaining({ entries, details }: Outline, text: string): number[] {
  const has = (within = ""): boolean => within.toLowerCase().includes(text.toLowerCase());
  return details.flatMap(({ rows, causes }, index) =>
    [entries[index].name, ...Object.values(entries[index].image ?? {})].some(has) ||
    causes.some(({ sentence }) => has(sentence)) ||
    rows.some(({ folded, path, before, after }) => !folded && (has(path) || has(before?.text) || has(after?.text)))
      ? index
      : [],
  );
}
