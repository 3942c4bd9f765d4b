import { endsInModule, formatPattern } from "@/lib/config/addresses/pattern";
import type { Graph } from "@/lib/config/graph/nodes";
import type { Configuration, ModuleTree, Removal } from "@/lib/config/module";
import type { Report } from "@/lib/config/report";

type Placed = Removal & Readonly<{ module: ModuleTree; block: string }>;

export const removalsOf = ({ modules }: Configuration): Placed[] =>
  modules.flatMap((module) =>
    module.removals.map((removal) => ({ ...removal, module, block: module.prefix + formatPattern(removal.from) })),
  );

/** The `removed` block that speaks most closely of a block. */
export const removalOf = (removals: readonly Placed[], block: string): Placed | undefined =>
  removals
    .filter((removal) => `${block}.`.startsWith(`${removal.block}.`))
    .sort((a, b) => b.block.length - a.block.length)[0];

export function checkRemovals(removals: readonly Placed[], graph: Graph, report: Report): void {
  for (const { block, from } of removals) {
    const node = graph.get(block);
    const summary = `Removed ${endsInModule(from) ? "module" : "resource"} still exists`;
    if (node)
      report.error(node.span, summary, `A removed block says that ${block} is gone. Delete one of the two blocks.`);
  }
}
