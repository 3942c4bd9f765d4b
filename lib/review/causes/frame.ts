import { pairCache } from "@/lib/collections/maps";
import type { Repeat } from "@/lib/engine/walk/expansion";
import type { LazyEvaluator } from "@/lib/engine/walk/lazy-evaluator";
import { bind, type ModuleInstance } from "@/lib/engine/walk/scope";
import type { Expression } from "@/lib/hcl/ast";
import { unlessInvalid } from "@/lib/hcl/diagnostic";
import { evaluate } from "@/lib/language/evaluate";
import type { Scope } from "@/lib/language/scope";
import { object, type Path, tuple, unknown, type Value } from "@/lib/values/value";
import type { Origin, Origins } from "./origins";
import { both, type Pair } from "./pairs";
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

/** The place of an expression, in both evaluators. */
export type Frame = Readonly<{
  comparison: Comparison;
  modules: Pair<ModuleInstance>;
  scopes: Pair<Scope>;
  /** For each name that a loop binds, why a part of its value differs. */
  bound: ReadonlyMap<string, (path: Path) => Origin[]>;
  /** The frame of the whole block, around that of one instance. */
  block?: Frame;
}>;

// Thousands of instances may each read one element of the same list, so nothing is evaluated or compared twice.
const values = pairCache<Value>();

/** A trace goes on to the items of what is written out, so that is put together from them and not evaluated too. */
function assemble(scope: Scope, node: Expression): Value | undefined {
  if (node.kind === "tuple") return tuple(node.items.map((item) => valueIn(scope, item)));
  if (node.kind !== "object") return undefined;
  const entries = new Map<string, Value>();
  for (const { key, value } of node.entries) {
    if (key.kind !== "literal" || typeof key.value !== "string") return undefined;
    entries.set(key.value, valueIn(scope, value));
  }
  return object(entries);
}

export const valueIn = (scope: Scope, expression: Expression): Value =>
  values(
    scope,
    expression,
    () => assemble(scope, expression) ?? unlessInvalid(() => evaluate(expression, scope)) ?? unknown(),
  );

const boundScopes = pairCache<Scope>();

/** The scope of one instance. Each comparison gets the same, and so the values that another has worked out. */
export const scopeAt = (scope: Scope, repeat: Repeat): Scope =>
  boundScopes(repeat, scope, () => bind(scope, repeat.binding));

export const valuesIn = ({ scopes }: Frame, expressions: Pair<Expression>): Pair<Value> =>
  both(scopes, (scope, side) => valueIn(scope, expressions[side]));

export const isEdit = ({ evaluators }: Comparison): boolean => evaluators[0].graph !== evaluators[1].graph;

export const mayDiffer = ({ scopes, comparison }: Frame, expressions: Pair<Expression>): boolean =>
  !isUntouched(expressions, scopes, isEdit(comparison));
