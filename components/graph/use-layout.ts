import { useEffect, useState } from "react";
import { type GraphNode, isResource } from "@/lib/review/graph";
import type { Box, Layout } from "./layout";
import { RESOURCE_HEIGHT, VALUE_HEIGHT } from "./sizes";

export const heightOf = (node: GraphNode): number => (isResource(node) ? RESOURCE_HEIGHT : VALUE_HEIGHT);

/** Lays the nodes out off the main thread. Undefined until that is done. */
export function useLayout(nodes: readonly GraphNode[]): Layout | "failed" | undefined {
  const [done, setDone] = useState<{ nodes: readonly GraphNode[]; layout: Layout | "failed" }>();
  useEffect(() => {
    const worker = new Worker(new URL("./layout.worker.ts", import.meta.url));
    worker.addEventListener("message", ({ data }) => setDone({ nodes, layout: data }));
    worker.addEventListener("error", () => setDone({ nodes, layout: "failed" }));
    worker.postMessage(nodes.map((node): Box => ({ id: node.id, needs: node.needs, height: heightOf(node) })));
    return () => worker.terminate();
  }, [nodes]);
  return done?.nodes === nodes ? done.layout : undefined;
}
