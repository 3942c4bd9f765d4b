import { declarationGraph } from "@/lib/config/graph/graph";
import type { Configuration } from "@/lib/config/module";
import { locate } from "@/lib/review/location";
import type { GraphNode } from "./graph";

/** `root` is the root module's folder in the upload. */
export const graphOfSource = (configuration: Configuration, root: string): GraphNode[] =>
  declarationGraph(configuration).map(({ address, kind, span, dependsOn }) => ({
    id: address,
    kind,
    needs: dependsOn,
    location: locate(span, root),
  }));
