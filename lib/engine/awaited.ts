import type { GraphNode } from "@/lib/config/graph/nodes";
import { resourcesBehind } from "./walk/dependencies";

/** The types of the resources that an apply changes or reads before a node's own step, and "provisioner" if any has one. */
export const awaitedTypes = (node: GraphNode, isPending: (other: GraphNode) => boolean): Set<string> =>
  new Set(
    resourcesBehind(node).flatMap((other) => {
      if (other.kind !== "resource" || !isPending(other)) return [];
      const { type, provisioners } = other.resource;
      return provisioners.length > 0 ? [type, "provisioner"] : type;
    }),
  );
