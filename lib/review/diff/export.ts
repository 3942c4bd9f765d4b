import type { Shown } from "@/lib/secrets/redacted";
import { type Outline, type Section, sections } from "./outline";
import type { DiffRow } from "./rows";

export type ExportedChange = Readonly<{
  address: string;
  kind: string;
  notes: readonly string[];
  because: readonly string[];
  attributes: readonly Readonly<{ path: string; before?: string; after?: string; forcesReplacement: boolean }>[];
}>;

const written = (value: Shown | undefined): string | undefined =>
  value?.kind === "string" ? JSON.stringify(value.text) : value?.text;

const exportRow = ({ path, before, after, forcesReplacement = false }: DiffRow): ExportedChange["attributes"][0] => ({
  path,
  before: written(before),
  after: written(after),
  forcesReplacement,
});

/** What changes, as the page shows it at its usual depth. */
export function exportChanges({ entries, details }: Outline): Record<Section, ExportedChange[]> {
  const inSection = (wanted: Section): ExportedChange[] =>
    entries.flatMap(({ key, kind, section }, index) => {
      if (section !== wanted || kind === "unchanged") return [];
      const { notes, causes, rows } = details[index];
      const because = [...new Set(causes.map(({ sentence }) => sentence))];
      return [{ address: key, kind, notes, because, attributes: rows.filter(({ folded }) => !folded).map(exportRow) }];
    });
  return Object.fromEntries(sections.map((name) => [name, inSection(name)])) as Record<Section, ExportedChange[]>;
}

const changeLines = ({ address, kind, notes, because, attributes }: ExportedChange): string[] => [
  "",
  `  ${kind} ${address}`,
  ...[...notes, ...because.map((sentence) => `because ${sentence}`)].map((line) => `    # ${line}`),
  ...attributes.map(({ path, before, after, forcesReplacement }) => {
    const symbol = before === undefined ? "+" : after === undefined ? "-" : "~";
    const values = [before, after].filter((side) => side !== undefined).join(" -> ");
    return `    ${symbol} ${path} = ${values}${forcesReplacement ? " # forces replacement" : ""}`;
  }),
];

export const exportedLines = (changes: Record<Section, ExportedChange[]>): string[] =>
  sections.flatMap((name) =>
    changes[name].length > 0 ? ["", `${name.toUpperCase()}`, ...changes[name].flatMap(changeLines)] : [],
  );
