import { groupBy, pairCache } from "@/lib/collections/maps";
import type { Expression, Node } from "@/lib/hcl/ast";
import { withFlags, withoutFlags } from "@/lib/values/flags";
import { stringifyJson, toJson } from "@/lib/values/json";
import { number, type Path, string, type Value } from "@/lib/values/value";
import { type Frame, valuesIn } from "./frame";
import { distinct, type Origin } from "./origins";
import { both, differingSteps, type Pair, pick } from "./pairs";
import type { Site } from "./site";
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

/** A name of a loop, its value on each side, and why a part of that differs. */
type LoopName = readonly [name: string, values: Pair<Value>, why: (path: Path) => Origin[]];

/** The frame inside a loop. */
export const within = ({ comparison, modules, sites, bound, block }: Frame, ...names: readonly LoopName[]): Frame => ({
  comparison,
  modules,
  sites: both(sites, (site, side) => site.with(names.map((one) => [one[0], one[1][side]]))),
  bound: names.reduce<Frame["bound"]>((outer, one) => ({ name: one[0], why: one[2], outer }), bound),
  block,
});

/** The turns of a `for`, by the key or position that each has in the result. */
function resultsOf(site: Site, { collection, keyName, valueName, key, condition }: Node<"for">): Map<unknown, Turn[]> {
  function text(turn: Turn, part: Expression): unknown {
    const isKey = part.kind === "variable" && part.name === keyName && keyName !== valueName;
    const value = isKey
      ? turn.key
      : site
          .with([
            [keyName ?? "", turn.key],
            [valueName, turn.value],
          ])
          .value(part);
    return stepOf(withoutFlags(value));
  }
  const kept = turnsOf(site.value(collection)).filter((turn) => !condition || text(turn, condition) === "true");
  let position = 0;
  return groupBy(kept, (turn) => (key ? text(turn, key) : position++));
}

type Loop = { results?: Pair<Map<unknown, Turn[]>>; turns: Pair<Map<Turn["step"], Turn>>; whole?: Origin[] };
const loops = pairCache<Loop>();

export function traceFor(frame: Frame, nodes: Pair<Node<"for">>, path: Path): Origin[] {
  const collections = pick(nodes, "collection");
  const { keyName = "", valueName, key, condition, grouped } = nodes[1];
  const loop = loops(frame, nodes[1], () => ({
    turns: both(
      valuesIn(frame, collections),
      (collection) => new Map(turnsOf(collection).map((turn) => [turn.step, turn])),
    ),
  }));

  /** Follows the same element in both evaluators: what it gives, under which key, and whether it is kept. */
  function traceTurn(step: Turn["step"], rest: Path, isKept: boolean): Origin[] {
    const [old, now] = both(loop.turns, (turns) => turns.get(step));
    if (!old || !now) return trace(frame, collections, [step]);
    const inner = within(
      frame,
      [keyName, [old.key, now.key], () => trace(frame, collections, [step])],
      [valueName, [old.value, now.value], (path) => trace(frame, collections, [step, ...path])],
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
    loop.results ??= both(frame.sites, (site, side) => resultsOf(site, nodes[side]));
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
