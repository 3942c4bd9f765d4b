import type { GraphNode } from "@/lib/config/graph/nodes";
import type { PlanOptions } from "@/lib/engine/types";
import type { Walk } from "@/lib/engine/walk/walk";
import type { ResourceChange } from "./changes";
import type { ImportRequest } from "./imports";
import type { PriorState } from "./prior";
import type { Progress } from "./progress";
import type { Selection } from "./targeting";

/** A plan in the making. The maps and sets are by `recordKey`. */
export type Planning = Readonly<{
  walk: Walk;
  options: PlanOptions;
  selection: Selection;
  prior: PriorState;
  changes: Map<string, ResourceChange>;
  /** Every instance that the configuration has, selected or not. */
  visited: Set<string>;
  imports: Map<string, ImportRequest>;
  replaces: ReadonlySet<string>;
  createdFirst: ReadonlySet<GraphNode>;
  progress: Progress;
}>;
