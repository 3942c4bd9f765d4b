import { remember } from "@/lib/collections/maps";
import { blockAddress, modulePrefix } from "@/lib/config/addresses/address";
import type { Graph, GraphNode } from "@/lib/config/graph/nodes";
import { dependenciesOf, dependencyBounds } from "@/lib/engine/walk/dependencies";
import type { Instance } from "@/lib/engine/walk/purpose";
import { checkLimit, isWithinLimit } from "@/lib/hcl/limits";
import type { State } from "@/lib/state/state";
import type { Action } from "./changes";

export const alters = (action: Action | undefined): boolean =>
  action === "update" || action === "delete-create" || action === "create-delete";

/** What a plan has decided so far about each block, for the data sources and triggers that come after it. */
export class Progress {
  /** By block, then by instance, the prefix of its module: each that is to change, or that nothing has claimed. */
  private readonly pending = new Map<string, Map<string, string>>();
  /** Blocks, within their module instances, of which an instance is updated or replaced. */
  private readonly altered = new Set<string>();
  private readonly bounds: ReadonlyMap<GraphNode, number>;
  /** A node for each instance whose dependencies are only in `dependencyBound`. */
  private readonly uncounted: GraphNode[] = [];
  private dependencyCount = 0;
  private dependencyBound = 0;

  constructor(records: State["records"], graph: Graph) {
    this.bounds = dependencyBounds(graph);
    for (const [key, { address }] of records)
      this.pendingOf(blockAddress(address)).set(key, modulePrefix(address.module));
  }

  note({ node, key, module }: Instance, action: Action): void {
    if (action === "no-op") this.pendingOf(node.address).delete(key);
    else this.pendingOf(node.address).set(key, module.prefix);
    if (alters(action)) this.altered.add(module.prefix + node.name);
    this.countDependencies(node);
  }

  /** In one module instance, or without `prefix` in any. */
  isPending({ address }: GraphNode, prefix?: string): boolean {
    for (const other of this.pendingOf(address).values()) if (other === (prefix ?? other)) return true;
    return false;
  }

  isAltered(block: string): boolean {
    return this.altered.has(block);
  }

  /** A plan of new objects has no other use for their dependencies, so those are listed only near the limit. */
  private countDependencies(node: GraphNode): void {
    this.uncounted.push(node);
    if (isWithinLimit("dependencies", (this.dependencyBound += this.bounds.get(node)!))) return;
    for (const one of this.uncounted.splice(0))
      checkLimit("dependencies", (this.dependencyCount += dependenciesOf(one).length));
    this.dependencyBound = this.dependencyCount;
  }

  private pendingOf(block: string): Map<string, string> {
    return remember(this.pending, block, () => new Map());
  }
}
