import type { LazyEvaluator } from "@/lib/engine/walk/lazy-evaluator";
import type { ModuleInstance } from "@/lib/engine/walk/scope";
import type { Expression } from "@/lib/hcl/ast";
import type { Path, Value } from "@/lib/values/value";
import type { Origin, Origins } from "./origins";
import type { Pair } from "./pairs";
import type { Site } from "./site";
import { isUntouched } from "./untouched";

/** Two evaluators that differ either in their source alone, or in everything but their source. */
export type Comparison = Readonly<{
  evaluators: Pair<LazyEvaluator>;
  origins: Origins;
  /** Why a part of another instance differs. */
  upstream(key: string, path: Path): Origin[];
  frames: Map<string, Frame>;
  traced: Map<string, Origin[]>;
}>;

/** A name that a loop, `count` or `for_each` binds, within the names that are bound around it. */
export type Bound = Readonly<{
  name: string;
  /** Why a part of its value differs. */ why(path: Path): Origin[];
  outer?: Bound;
}>;

/** The place of an expression, in both evaluators. */
export type Frame = Readonly<{
  comparison: Comparison;
  modules: Pair<ModuleInstance>;
  sites: Pair<Site>;
  bound: Bound | undefined;
  /** The frame of the whole block, around that of one instance. */
  block: Frame | undefined;
}>;

export const boundAs = (bound: Bound | undefined, name: string): Bound | undefined =>
  !bound || bound.name === name ? bound : boundAs(bound.outer, name);

export const valuesIn = ({ sites }: Frame, nodes: Pair<Expression>): Pair<Value> => [
  sites[0].value(nodes[0]),
  sites[1].value(nodes[1]),
];

export const isEdit = ({ evaluators }: Comparison): boolean => evaluators[0].graph !== evaluators[1].graph;

export const mayDiffer = ({ sites, comparison }: Frame, nodes: Pair<Expression>): boolean =>
  !isUntouched(nodes, [sites[0].scope, sites[1].scope], isEdit(comparison));
