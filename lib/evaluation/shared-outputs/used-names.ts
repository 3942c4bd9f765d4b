import { referenceGraph } from "@/lib/config/graph/graph";
import { targetOf } from "@/lib/config/graph/nodes";
import type { Configuration } from "@/lib/config/module";
import { attributePath, placedReferences } from "@/lib/engine/schema/attribute-checks";

export const REMOTE_STATE = "terraform_remote_state";

/** The outputs that a configuration takes from each of its remote states, by block. Undefined where it may take any. */
export function usedNames(configuration: Configuration): Map<string, Set<string> | undefined> {
  const graph = referenceGraph(configuration);
  const used = new Map<string, Set<string> | undefined>();
  for (const [address, node] of graph)
    if (node.kind === "resource" && node.resource.type === REMOTE_STATE)
      used.set(address, node.resource.postconditions.length > 0 ? undefined : new Set());

  for (const [reference, module] of [...graph.values()].flatMap(placedReferences)) {
    const address = targetOf(reference, module);
    const [node, names] = [graph.get(address), used.get(address)];
    if (!names || node?.kind !== "resource") continue;
    const [attribute, name] = attributePath(reference, node);
    if (attribute === "outputs" && typeof name === "string") names.add(name);
    else used.set(address, undefined);
  }
  return used;
}
