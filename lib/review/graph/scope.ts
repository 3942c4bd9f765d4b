import type { BlockChange } from "@/lib/review/diff/changes";
import { type GraphNode, isResource, keepNodes, withNeighbours } from "./graph";

export type Scope = "changes" | "neighbours" | "all";

/** About as many as can be read in half a screen. */
const READABLE_RESOURCES = 6;

/** The nodes that each scope draws, and the widest scope that is still readable. */
export function scopesOf(
  nodes: readonly GraphNode[],
  changes: readonly BlockChange[],
): Readonly<{ ids: Record<Scope, ReadonlySet<string>>; opening: Scope }> {
  const changing = new Set(changes.flatMap(({ block, kind }) => (kind === "unchanged" ? [] : block)));
  const resources = keepNodes(nodes, isResource);
  const own = nodes.flatMap(({ id, isCause }) => (isCause || changing.has(id) ? id : []));
  // A resource is a neighbour even with a local between.
  const near = [nodes, resources].flatMap((graph) => [...withNeighbours(graph, changing)]);
  const ids = {
    changes: new Set(own),
    neighbours: new Set([...own, ...near]),
    all: new Set(nodes.map(({ id }) => id)),
  };

  const size = (scope: Scope): number => resources.filter(({ id }) => ids[scope].has(id)).length;
  const readable = (["all", "neighbours"] as const).find((scope) => size(scope) <= READABLE_RESOURCES);
  return { ids, opening: own.length === 0 ? "all" : (readable ?? "changes") };
}
