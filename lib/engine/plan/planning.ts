import type { GraphNode } from "@/lib/config/graph/nodes";
import type { PlanOptions } from "@/lib/engine/types";
import type { Walk } from "@/lib/engine/walk/walk";
import type { Value } from "@/lib/values/value";
import type { Follow, ResourceChange } from "./changes";
import type { ImportRequest } from "./imports";
import type { PriorState } from "./prior";
import type { Progress } from "./progress";
import type { Readings } from "./readings";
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
  /** The arguments of each managed instance that has an object, as written. */
  configs: Map<string, Value>;
  /** For a plan that keeps to state: the arguments that state has the say on. */
  recorded?: ReadonlyMap<string, Value>;
  imports: Map<string, ImportRequest>;
  replaces: ReadonlySet<string>;
  createdFirst: ReadonlySet<GraphNode>;
  progress: Progress;
  /** These two last through all walks of the plan. */
  follows: Map<string, readonly Follow[]>;
  readings: Readings;
}>;
