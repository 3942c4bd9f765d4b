import { takeContent } from "@/lib/config/blocks/body";
import { parseSource } from "@/lib/config/load/folder";
import { Report } from "@/lib/config/report";
import { positionAt } from "@/lib/hcl/source";
import { sourceFile } from "@/lib/hcl/text";
import type { RunModules } from "@/lib/jobs/modules";
import type { DiffRow } from "@/lib/review/diff/rows";
import type { Location } from "@/lib/review/location";
import { readFiles } from "@/lib/server/uploads/manifest";

export type Source = Readonly<{ uploadId: string; modules?: RunModules | null; location: Location }>;

export type SortedAttributes = Readonly<{ configured: readonly DiffRow[]; others: readonly DiffRow[] }>;

/** The arguments and blocks that a resource's block has, in the order of its source. The file is only parsed. */
async function writtenNames({ uploadId, modules, location }: Source): Promise<string[] | undefined> {
  const file = (await readFiles(uploadId, (path) => path === location.file, modules)).get(location.file);
  const report = new Report();
  const body = file && report.attempt(() => parseSource(sourceFile(location.file, file.content)));
  const blocks = body ? takeContent(body, { blocks: { resource: ["type", "name"] } }, report).blocks : [];
  const found = blocks.findLast(({ span }) => {
    const { line, column } = positionAt(span.file, span.start);
    return line < location.line || (line === location.line && column <= location.column);
  });
  if (!found) return undefined;
  const nested = found.body.blocks.map(({ type, labels, span }) => ({ name: labels[0]?.text ?? type, span }));
  return [...found.body.attributes.values(), ...nested]
    .sort((one, other) => one.span.start - other.span.start)
    .map(({ name }) => name);
}

const nameOf = ({ path }: DiffRow): string => path.match(/^[\w-]*/)![0];
const isZero = ({ after }: DiffRow): boolean => ["", "0", "0s", "false"].includes(after?.text ?? "");

/** Parts what a resource's author wrote from defaults and from what its provider filled in. */
export async function sortAttributes(rows: readonly DiffRow[], source?: Source): Promise<SortedAttributes> {
  const names = source && (await writtenNames(source));
  // Inside a block that was written, a zero is still only a default.
  const isConfigured = (row: DiffRow): boolean =>
    names ? names.includes(nameOf(row)) && !(isZero(row) && /\]\.\w+$/.test(row.path)) : !isZero(row);
  const place = (row: DiffRow): number => names?.indexOf(nameOf(row)) ?? 0;
  return {
    configured: rows.filter(isConfigured).sort((one, other) => place(one) - place(other)),
    others: rows.filter((row) => !isConfigured(row)),
  };
}
