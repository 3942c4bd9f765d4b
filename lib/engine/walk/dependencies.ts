import { reachable } from "@/lib/collections/graphs";
import { blockAddress, parseAddress } from "@/lib/config/addresses/address";
import { needsOf } from "@/lib/config/graph/graph";
import type { Graph, GraphNode } from "@/lib/config/graph/nodes";
import type { PlanOptions } from "@/lib/engine/types";

/** Every resource and data source that a node needs, however indirectly. */
export const resourcesBehind = (node: GraphNode): GraphNode[] =>
  [...reachable(node.needs, needsOf)].filter(({ kind }) => kind === "resource");

const recorded = new WeakMap<GraphNode, readonly string[]>();

/** As a record lists them. All instances of a block share one list. */
export function dependenciesOf(node: GraphNode): readonly string[] {
  if (!recorded.has(node))
    recorded.set(
      node,
      resourcesBehind(node)
        .map(({ address }) => address)
        .sort(),
    );
  return recorded.get(node)!;
}

/** For each node, no fewer than `dependenciesOf` would list, in one pass: what is reached in two ways counts twice. */
export function dependencyBounds(graph: Graph): ReadonlyMap<GraphNode, number> {
  const bounds = new Map<GraphNode, number>();
  graph.forEach((node) => {
    const sum = node.needs.reduce((sum, need) => sum + bounds.get(need)! + Number(need.kind === "resource"), 0);
    bounds.set(node, Math.min(sum, graph.size));
  });
  return bounds;
}

/** The nodes that ask for `create_before_destroy`, and all that they need. What is restored must go first, with its users. */
export function createdFirst(graph: Graph, { restores = [] }: PlanOptions): ReadonlySet<GraphNode> {
  const restored = restores.map((key) => blockAddress(parseAddress(key)));
  const usesRestored = (node: GraphNode): boolean =>
    restored.some((block) => node.address === block || dependenciesOf(node).includes(block));
  const asking = [...graph.values()].filter((node) => node.kind === "resource" && node.resource.createBeforeDestroy);
  return reachable(
    asking.filter((node) => !usesRestored(node)),
    needsOf,
  );
}
