import { declarationGraph } from "@/lib/config/graph";
import type { Configuration } from "@/lib/config/module";
import type { GraphNode } from "./graph";
import { locate } from "./location";

/** `root` is the root module's folder in the upload. */
export const graphOfSource = (configuration: Configuration, root: string): GraphNode[] =>
  declarationGraph(configuration).map(({ address, kind, span, dependsOn }) => ({
    id: address,
    kind,
    needs: dependsOn,
    location: locate(span, root),
  }));
