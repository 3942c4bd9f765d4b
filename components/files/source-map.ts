import { moduleOf, ROOT_MODULE } from "@/components/review/list-items";
import { formatLine, type Line } from "@/components/review/use-place";
import { append, groupBy } from "@/lib/collections/maps";
import type { Entry, RootCause } from "@/lib/review/diff/outline";
import type { GraphNode } from "@/lib/review/graph/graph";
import { folderOf } from "./file-order";

/** Joins a plan to the lines of its files. */
export type SourceMap = Readonly<{
  /** The changes that go back to a line. Line 0 has those that go back to the file's content as a whole. */
  causedBy(line: Line): readonly Entry[];
  /** What a block of a file declares: its changes, and the address that selects it, if it has one. */
  declared(file: string, name: string): Readonly<{ address: string; changes: readonly Entry[] }>;
  /** Where a block or an instance is declared. */
  lineOf(address: string): Line | undefined;
}>;

type Plan = Readonly<{ entries: readonly Entry[]; causes: readonly RootCause[]; graph: readonly GraphNode[] }>;

export function mapSource({ entries, causes, graph }: Plan, root: string): SourceMap {
  const changing = entries.filter(({ kind, section }) => kind !== "unchanged" && section !== "drift");
  const [byBlock, nodes] = [groupBy(changing, ({ block }) => block), new Map(graph.map((node) => [node.id, node]))];

  const byLine = new Map<string, Entry[]>();
  for (const entry of changing)
    for (const { kind, location } of (entry.causes ?? []).map((index) => causes[index]))
      if (location) append(byLine, formatLine(kind === "file" ? { ...location, line: 0 } : location), entry);

  // A folder may be called as several modules.
  const modules = new Map([[root, [ROOT_MODULE]]]);
  for (const { id, location } of graph)
    if (location && !modules.get(folderOf(location.file))?.includes(moduleOf(id)))
      append(modules, folderOf(location.file), moduleOf(id));

  return {
    causedBy: (line) => [...new Set(byLine.get(formatLine(line)))],
    declared(file, name) {
      const addresses = (modules.get(folderOf(file)) ?? []).map((one) =>
        one === ROOT_MODULE ? name : `${one}.${name}`,
      );
      if (name.startsWith("module."))
        return {
          address: "",
          changes: changing.filter(({ block }) => addresses.some((one) => block.startsWith(`${one}.`))),
        };
      const changes = addresses.flatMap((address) => byBlock.get(address) ?? []);
      return { address: changes[0]?.block ?? addresses.find((address) => nodes.has(address)) ?? "", changes };
    },
    lineOf: (address) => nodes.get(entries.find(({ key }) => key === address)?.block ?? address)?.location,
  };
}
