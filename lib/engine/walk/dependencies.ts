import { reachable } from "@/lib/collections/graphs";
import { needsOf } from "@/lib/config/graph/graph";
import type { Graph, GraphNode } from "@/lib/config/graph/nodes";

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

/** The nodes that ask for `create_before_destroy`, and all that they need. */
export const createdFirst = (graph: Graph): ReadonlySet<GraphNode> =>
  reachable(
    [...graph.values()].filter((node) => node.kind === "resource" && node.resource.createBeforeDestroy),
    needsOf,
  );
