import { reachable } from "@/lib/collections/graphs";
import { blockAddress } from "@/lib/config/addresses/address";
import { type Graph, type GraphNode, targetOf } from "@/lib/config/graph/nodes";
import { attributePath, placedReferences } from "@/lib/engine/schema/attribute-checks";
import type { Plan } from "@/lib/engine/types";
import type { OutputChange, ResourceChange } from "./changes";

/** The attributes of resources that flow into what changes, through variables, locals and outputs. */
export function relevantAttributes(
  graph: Graph,
  changes: readonly ResourceChange[],
  outputs: readonly OutputChange[],
): Plan["relevantAttributes"] {
  const changed = [
    ...changes.filter(({ action }) => action !== "no-op").map(({ address }) => blockAddress(address)),
    ...outputs.filter(({ action }) => action !== "no-op").map(({ name }) => `output.${name}`),
  ];
  const found = new Map<string, Plan["relevantAttributes"][number]>();
  function sources(node: GraphNode): GraphNode[] {
    if (node.kind === "module-end") return node.needs.filter(({ kind }) => kind === "output");
    return placedReferences(node).flatMap(([reference, module]) => {
      const target = graph.get(targetOf(reference, module))!;
      if (target.kind !== "resource") return [target];
      const path = attributePath(reference, target);
      found.set(`${target.address} ${path.join()}`, { block: target.address, path });
      return [];
    });
  }
  reachable(
    changed.flatMap((address) => graph.get(address) ?? []),
    sources,
  );
  return [...found.values()];
}
