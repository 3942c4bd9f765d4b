import { reachable } from "@/lib/collections/graphs";
import { blockAddress } from "@/lib/config/addresses/address";
import { type Graph, type GraphNode, targetOf } from "@/lib/config/graph/nodes";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { valueAt } from "@/lib/values/path";
import { IMAGE_PATHS, isBuilt } from "./needs";

const IMAGE_TYPES = ["docker_image", "docker_tag", "docker_registry_image"];

/** The declarations that an argument refers to. For one in a block, or from `each`, those of the whole resource. */
function sourcesOf(graph: Graph, node: GraphNode, argument: string): GraphNode[] {
  const within = node.kind === "resource" && node.resource.body.attributes.get(argument)?.value.span;
  const own = node.references.filter(({ span }) => within && span.start >= within.start && span.end <= within.end);
  const named = own.flatMap((reference) => graph.get(targetOf(reference, node.module)) ?? []);
  return named.length > 0 ? named : node.needs;
}

/** Whether only the apply will know which image a change asks for. An image resource's own pin covers what it gives. */
export function isNamedLater(graph: Graph, change: ResourceChange): boolean {
  const { address, after } = change;
  const [path, node] = [IMAGE_PATHS.get(address.type), graph.get(blockAddress(address))];
  if (!path || !node || address.mode === "data" || isBuilt(change)) return false;
  if (!path.some((_, index) => valueAt(after, path.slice(0, index + 1))?.kind === "unknown")) return false;
  const behind = reachable(sourcesOf(graph, node, String(path[0])), (other) =>
    other.kind === "resource" ? [] : other.needs,
  );
  return ![...behind].some(
    (other) =>
      other.kind === "resource" && other.resource.mode === "managed" && IMAGE_TYPES.includes(other.resource.type),
  );
}
