import { groupBy, pairCache } from "@/lib/collections/maps";
import { bind } from "@/lib/engine/walk/scope";
import type { Expression, Node } from "@/lib/hcl/ast";
import type { Scope } from "@/lib/language/scope";
import { withFlags, withoutFlags } from "@/lib/values/flags";
import { stringifyJson, toJson } from "@/lib/values/json";
import { number, type Path, string, type Value } from "@/lib/values/value";
import { type Frame, valueIn, valuesIn } from "./frame";
import { distinct, type Origin } from "./origins";
import { both, differingSteps, type Pair, pick } from "./pairs";
import { stepOf, trace } from "./trace-expression";

/** One turn of a loop. `step` is where its element is in the collection, which for a set is the element as text. */
export type Turn = Readonly<{ step: Path[number]; key: Value; value: Value }>;

export function turnsOf(collection: Value): Turn[] {
  const turn = (step: Turn["step"], key: Value, value: Value): Turn => ({
    step,
    key: withFlags(key, collection),
    value: withFlags(value, collection),
  });
  if ("entries" in collection) return Array.from(collection.entries, ([key, value]) => turn(key, string(key), value));
  if (!("items" in collection)) return [];
  return collection.items.map((item, at) =>
    collection.kind === "set" ? turn(stringifyJson(toJson(item)), item, item) : turn(at, number(at), item),
  );
}

/** The frame inside a loop. `why` tells why a part of the bound value differs. */
export const within = (frame: Frame, name: string, values: Pair<Value>, why: (path: Path) => Origin[]): Frame => ({
  ...frame,
  scopes: both(frame.scopes, (scope, side) => bind(scope, [name, values[side]])),
  bound: new Map(frame.bound).set(name, why),
});

/** The turns of a `for`, by the key or position that each has in the result. */
function resultsOf(
  scope: Scope,
  { collection, keyName, valueName, key, condition }: Node<"for">,
): Map<unknown, Turn[]> {
  const inside = (turn: Turn): Scope => bind(bind(scope, [keyName ?? "", turn.key]), [valueName, turn.value]);
  const text = (turn: Turn, part: Expression): unknown => stepOf(withoutFlags(valueIn(inside(turn), part)));
  const kept = turnsOf(valueIn(scope, collection)).filter((turn) => !condition || text(turn, condition) === "true");
  let position = 0;
  return groupBy(kept, (turn) => (key ? text(turn, key) : position++));
}

type Loop = { results: Pair<Map<unknown, Turn[]>>; turns: Pair<Map<Turn["step"], Turn>>; whole?: Origin[] };
const loops = pairCache<Loop>();

export function traceFor(frame: Frame, nodes: Pair<Node<"for">>, path: Path): Origin[] {
  const collections = pick(nodes, "collection");
  const { keyName = "", valueName, key, condition, grouped } = nodes[1];
  const loop = loops(frame, nodes[1], () => ({
    results: both(frame.scopes, (scope, side) => resultsOf(scope, nodes[side])),
    turns: both(
      valuesIn(frame, collections),
      (collection) => new Map(turnsOf(collection).map((turn) => [turn.step, turn])),
    ),
  }));

  /** Follows the same element in both evaluators: what it gives, under which key, and whether it is kept. */
  function traceTurn(step: Turn["step"], rest: Path, isKept: boolean): Origin[] {
    const [old, now] = both(loop.turns, (turns) => turns.get(step));
    if (!old || !now) return trace(frame, collections, [step]);
    const keyed = within(frame, keyName, [old.key, now.key], () => trace(frame, collections, [step]));
    const inner = within(keyed, valueName, [old.value, now.value], (path) =>
      trace(frame, collections, [step, ...path]),
    );
    const part = (name: "key" | "condition" | "value", path: Path = []): Origin[] =>
      trace(
        inner,
        both(nodes, (node) => node[name]!),
        path,
      );
    return isKept ? part("value", rest) : [...(key ? part("key") : []), ...(condition ? part("condition") : [])];
  }

  function traceResult(at: Path[number], rest: Path): Origin[] {
    const [old, now] = both(loop.results, (results) => new Set(results.get(at)?.map(({ step }) => step)));
    return [...new Set([...now, ...old])].flatMap((step) =>
      traceTurn(step, grouped ? [] : rest, old.has(step) && now.has(step)),
    );
  }

  const one = path.length > 0 ? traceResult(path[0], path.slice(1)) : [];
  if (one.length > 0) return one;
  // An element can come to another position through what happened to those before it.
  if (loop.whole) return loop.whole;
  const values = valuesIn(frame, nodes);
  const each =
    values[1].kind === "unknown"
      ? [...loop.turns[1].keys()].flatMap((step) => traceTurn(step, [], false))
      : differingSteps(values).flatMap((at) => traceResult(at, []));
  return (loop.whole = each.length > 0 ? distinct(each) : trace(frame, collections));
}
