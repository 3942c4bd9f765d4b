import { dependantsOf, reachable } from "@/lib/collections/graphs";
import type { Causes } from "@/lib/review/causes/cause";
import type { Location } from "@/lib/review/location";

export type GraphNode = Readonly<{
  /** A block's address. */
  id: string;
  kind: "resource" | "data" | "ephemeral" | "variable" | "local" | "output" | "module" | "provider";
  needs: readonly string[];
  /** Absent for a block that is no longer in the configuration. */
  location?: Location;
  /** Where the node is a step of an apply: the block that it changes. */
  stepOf?: string;
  /** Some change comes about through it. */
  isCause?: boolean;
}>;

export const isResource = ({ kind }: GraphNode): boolean => kind === "resource" || kind === "data";

export function withCausesMarked(nodes: readonly GraphNode[], causes: Causes): GraphNode[] {
  const ids = new Set(Object.values(causes).flatMap((found) => found.flatMap(({ path }) => path)));
  return nodes.map((node) => (ids.has(node.id) ? { ...node, isCause: true } : node));
}

/** Drops the other nodes, and joins what they joined. An edge to a node that is missing is dropped too. */
export function keepNodes(nodes: readonly GraphNode[], keep: (node: GraphNode) => boolean): GraphNode[] {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  return nodes.filter(keep).map((node) => {
    const reached = new Set(node.needs);
    const needs: string[] = [];
    for (const id of reached) {
      const needed = byId.get(id);
      if (!needed || needed === node) continue;
      if (keep(needed)) needs.push(id);
      else for (const further of needed.needs) reached.add(further);
    }
    return { ...node, needs };
  });
}

/** A node, all that it needs and all that needs it, however indirectly. */
export function lineOf(nodes: readonly GraphNode[], id: string): Set<string> {
  const needs = new Map(nodes.map((node) => [node.id, node.needs]));
  const needsOf = (id: string): readonly string[] => needs.get(id) ?? [];
  return new Set([...reachable([id], needsOf), ...reachable([id], dependantsOf(needs.keys(), needsOf))]);
}

/** The given nodes, and those that they need or that need them directly. */
export function withNeighbours(nodes: readonly GraphNode[], ids: ReadonlySet<string>): Set<string> {
  return new Set(
    nodes.flatMap(({ id, needs }) => (ids.has(id) ? [id, ...needs] : needs.some((need) => ids.has(need)) ? [id] : [])),
  );
}
