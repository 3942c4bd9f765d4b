import { inDependencyOrder, reachable, withoutImplied } from "@/lib/collections/graphs";
import { blockAddress } from "@/lib/config/addresses/address";
import type { ChangeSet } from "@/lib/review/change-set";
import type { GraphNode } from "@/lib/review/graph/graph";
import { type Declaration, isLocal, referencesOf } from "./declarations";

/** The graph of a plan that came without its source. State supplies the edges that locals and dynamic blocks hide. */
export function graphOf(declarations: readonly Declaration[], { changes, priorState }: ChangeSet): GraphNode[] {
  const nodes = new Map<string, GraphNode>();
  for (const declaration of declarations) {
    const { id, kind, after } = declaration;
    const needs = [...new Set([...referencesOf(declaration).map(({ to }) => to), ...after])];
    nodes.set(id, { id, kind, needs });
    for (const local of needs.filter(isLocal)) nodes.set(local, { id: local, kind: "local", needs: [] });
  }
  for (const { address } of changes) {
    const id = blockAddress(address);
    if (!nodes.has(id)) nodes.set(id, { id, kind: address.mode === "data" ? "data" : "resource", needs: [] });
  }

  const needsOf = (id: string): readonly string[] => nodes.get(id)?.needs ?? [];
  const recorded = new Map(
    Array.from(priorState.records.values(), (record) => [blockAddress(record.address), record.dependencies]),
  );
  for (const [id, dependencies] of recorded) {
    const node = nodes.get(id);
    if (!node) continue;
    const drawn = reachable([id], needsOf);
    const direct = withoutImplied(dependencies, (needed) => recorded.get(needed) ?? []);
    const hidden = direct.filter((needed) => !drawn.has(needed) && !reachable([needed], needsOf).has(id));
    nodes.set(id, { ...node, needs: [...node.needs, ...hidden] });
  }

  // State may be older than the configuration, and contradict it.
  const acyclic = new Map<string, GraphNode>();
  for (const id of inDependencyOrder(nodes.keys(), needsOf).order) {
    const node = nodes.get(id);
    if (node) acyclic.set(id, { ...node, needs: node.needs.filter((needed) => acyclic.has(needed)) });
  }
  return [...acyclic.values()];
}
