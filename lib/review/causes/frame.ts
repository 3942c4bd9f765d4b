import { pairCache } from "@/lib/collections/maps";
import type { LazyEvaluator } from "@/lib/engine/walk/lazy-evaluator";
import type { ModuleInstance } from "@/lib/engine/walk/scope";
import type { Expression } from "@/lib/hcl/ast";
import { unlessInvalid } from "@/lib/hcl/diagnostic";
import { evaluate } from "@/lib/language/evaluate";
import type { Scope } from "@/lib/language/scope";
import { type Path, unknown, type Value } from "@/lib/values/value";
import type { Origin, Origins } from "./origins";
import { both, type Pair } from "./pairs";

/** Two evaluators that differ either in their source alone, or in everything but their source. */
export type Comparison = Readonly<{
  evaluators: Pair<LazyEvaluator>;
  origins: Origins;
  /** Why a part of another instance differs. */
  upstream(key: string, path: Path): Origin[];
  frames: Map<string, Frame>;
  traced: Map<string, Origin[]>;
}>;

/** The place of an expression, in both evaluators. */
export type Frame = Readonly<{
  comparison: Comparison;
  modules: Pair<ModuleInstance>;
  scopes: Pair<Scope>;
  /** For each name that a loop binds, why a part of its value differs. */
  bound: ReadonlyMap<string, (path: Path) => Origin[]>;
}>;

// Thousands of instances may each read one element of the same list, so nothing is evaluated or compared twice.
const values = pairCache<Value>();

export const valueIn = (scope: Scope, expression: Expression): Value =>
  values(scope, expression, () => unlessInvalid(() => evaluate(expression, scope)) ?? unknown());

export const valuesIn = ({ scopes }: Frame, expressions: Pair<Expression>): Pair<Value> =>
  both(scopes, (scope, side) => valueIn(scope, expressions[side]));
