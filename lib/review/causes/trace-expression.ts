import { isDeepStrictEqual } from "node:util";
import { pairCache, remember } from "@/lib/collections/maps";
import type { Expression, Node } from "@/lib/hcl/ast";
import { isConcealed, withoutFlags } from "@/lib/values/flags";
import { formatNumber } from "@/lib/values/number";
import type { Path, Value } from "@/lib/values/value";
import { boundAs, type Frame, isEdit, mayDiffer, valuesIn } from "./frame";
import { distinct, type Origin } from "./origins";
import { both, differingPath, differingSteps, differs, type Pair, partAt, pick } from "./pairs";
import { isSameShape, operandsOf } from "./shape";
import { traceCall } from "./trace-call";
import { traceFor } from "./trace-loop";
import { traceName } from "./trace-reference";
import { callsOutside, sourcesOf } from "./untouched";

const shared = pairCache<Origin[]>();

/** Why the part of an expression's value at `path` differs. It follows only the operands that differ themselves. */
export function trace(frame: Frame, nodes: Pair<Expression>, path: Path = []): Origin[] {
  if (path.length > 0) return tracePart(frame, nodes, path);
  const { block, bound } = frame;
  const now = nodes[1];
  const unedited = sourcesOf(nodes[0], now);
  // What reads no `each` or `count` has the same origins in every instance.
  if (block && unedited?.reads.every(({ root }) => !boundAs(bound, root)))
    return shared(block, now, () => trace(block, nodes));
  if (unedited && (now.kind === "object" || now.kind === "tuple")) return traceOperands(frame, nodes);
  return mayDiffer(frame, nodes) ? tracePart(frame, nodes, path) : [];
}

const pairs = pairCache<Pair<Expression>[]>();

/** Without those that are the same literal on both sides. */
const operandPairs = ({ 0: old, 1: now }: Pair<Expression>): Pair<Expression>[] =>
  pairs(old, now, () => {
    const olds = operandsOf(old);
    const all = operandsOf(now).map((operand, at): Pair<Expression> => [olds[at], operand]);
    return all.filter((pair) => pair[1].kind !== "literal" || !sourcesOf(pair[0], pair[1]));
  });

const traceOperands = (frame: Frame, nodes: Pair<Expression>): Origin[] =>
  distinct(operandPairs(nodes).flatMap((pair) => trace(frame, pair)));

/** Where a call's result differs and only one argument can, that one does, and need not be evaluated to see it. */
function soleSuspect(frame: Frame, nodes: Pair<Expression>): Pair<Expression> {
  const [old, now] = nodes;
  if (now.kind !== "call" || /lookup$|element$/.test(now.name) || !sourcesOf(old, now)) return nodes;
  if (callsOutside(now) && !isEdit(frame.comparison)) return nodes;
  const suspects = operandPairs(nodes).filter((pair) => mayDiffer(frame, pair));
  return suspects.length === 1 ? soleSuspect(frame, suspects[0]) : nodes;
}

function tracePart(frame: Frame, nodes: Pair<Expression>, wanted: Path): Origin[] {
  const old = nodes[0];
  const now = nodes[1];
  // Of `a.b.c`, only `a` is evaluated.
  if (old.kind === "attribute" && now.kind === "attribute" && old.name === now.name)
    return tracePart(frame, [old.object, now.object], [now.name, ...wanted]);
  const value = frame.sites[1].value(now);
  // An unknown differs from whatever there was.
  const path = value.kind === "unknown" ? [] : differingPath([frame.sites[0].value(old), value], wanted);
  if (!path) return [];
  const suspect = path.length === 0 ? soleSuspect(frame, nodes) : nodes;
  if (suspect !== nodes) return trace(frame, suspect);
  const entry =
    path.length > 0 && now.kind !== "variable" && both(nodes, (node, side) => entryAt(frame, node, side, path[0]));
  if (entry && entry[0] && entry[1]) return trace(frame, [entry[0], entry[1]], path.slice(1));
  return isSameShape(old, now) ? traceByKind(frame, nodes, path) : edited(frame, nodes);
}

const edited = ({ comparison }: Frame, [old, now]: Pair<Expression>): Origin[] => [
  comparison.origins.edit(old.span, now.span),
];

function traceByKind(frame: Frame, nodes: Pair<Expression>, path: Path): Origin[] {
  const now = nodes[1];
  const as = <Kind extends Expression["kind"]>(_kind: Kind): Pair<Node<Kind>> => nodes as Pair<Node<Kind>>;
  switch (now.kind) {
    case "variable":
      return traceName(frame, now.name, path);
    case "parentheses":
      return trace(frame, pick(as(now.kind), "inner"), path);
    case "index":
      return traceLookup(frame, pick(as(now.kind), "collection"), pick(as(now.kind), "key"), path);
    case "conditional":
      return traceConditional(frame, as(now.kind), path);
    case "splat":
      return traceSplat(frame, as(now.kind), path) ?? edited(frame, nodes);
    case "call":
      return traceCall(frame, as(now.kind), path);
    case "for":
      return traceFor(frame, as(now.kind), path);
    default:
      return traceOperands(frame, nodes);
  }
}

const entryMaps = new WeakMap<Expression, ReadonlyMap<unknown, Expression>>();

/** The item of a tuple or an object that is written at one position or key. */
function entryAt({ sites }: Frame, node: Expression, side: 0 | 1, step: Path[number]): Expression | undefined {
  if (node.kind === "tuple") return node.items[Number(step)];
  if (node.kind !== "object") return undefined;
  const plain = remember(
    entryMaps,
    node,
    () => new Map(node.entries.map(({ key, value }) => [key.kind === "literal" && key.value, value])),
  );
  if (plain.has(step) || !plain.has(false)) return plain.get(step);
  return node.entries.findLast(({ key }) => stepOf(sites[side].value(key)) === step)?.value;
}

/** A known key as a step into a collection. A secret one is not followed, since a sentence would show it. */
export function stepOf(key: Value, collection?: Value): Path[number] | undefined {
  if (isConcealed(key) || !("value" in key)) return undefined;
  const text = key.kind === "number" ? formatNumber(key.value) : String(key.value);
  return collection && "items" in collection ? Number(text) : text;
}

/** `wraps` takes the position modulo the length, as `element` does. */
export function traceLookup(
  frame: Frame,
  collections: Pair<Expression>,
  keys: Pair<Expression>,
  path: Path,
  wraps = false,
): Origin[] {
  const [key, collection] = [valuesIn(frame, keys)[1], valuesIn(frame, collections)[1]];
  const written = stepOf(key, collection);
  const length = "items" in collection ? collection.items.length : 0;
  const step = wraps && typeof written === "number" ? (written + length) % length : written;
  const inside = key.kind === "unknown" ? [] : trace(frame, collections, step === undefined ? [] : [step, ...path]);
  const found = [...trace(frame, keys), ...inside];
  // The same key can pick another element when the collection has grown.
  return found.length === 0 && wraps ? trace(frame, collections) : found;
}

function traceConditional(frame: Frame, nodes: Pair<Node<"conditional">>, path: Path): Origin[] {
  const conditions = pick(nodes, "condition");
  const taken = stepOf(withoutFlags(valuesIn(frame, conditions)[1]));
  const branches = both(nodes, (node) => (taken === "true" ? node.whenTrue : node.whenFalse));
  const branch = taken === undefined ? [] : trace(frame, branches, path);
  // Where both branches now give the same, the branch alone accounts for the difference.
  const isMoot = !differs(
    both([nodes[1].whenTrue, nodes[1].whenFalse], (node) => partAt(frame.sites[1].value(node), path)),
  );
  return isMoot && branch.length > 0 ? branch : [...trace(frame, conditions), ...branch];
}

/** The steps that a splat takes into each element, with NaN for one that is not fixed. */
function stepsOfEach(node: Expression): Path {
  if (node.kind === "attribute") return [...stepsOfEach(node.object), node.name];
  if (node.kind !== "index") return [];
  const { collection, key } = node;

  return [
    ...stepsOfEach(collection),
    key.kind === "number" ? Number(key.text) : key.kind === "literal" ? String(key.value) : NaN,
  ];
}

function traceSplat(frame: Frame, nodes: Pair<Node<"splat">>, path: Path): Origin[] | undefined {
  if (!isDeepStrictEqual(...both(nodes, ({ each }) => stepsOfEach(each)))) return undefined;
  const sources = pick(nodes, "source");
  const written = stepsOfEach(nodes[1].each);
  const steps = written.includes(NaN) ? [] : written;
  const source = valuesIn(frame, sources)[1];
  if (!("items" in source)) return trace(frame, sources, source.kind === "null" ? [] : steps);
  const positions = path.length > 0 ? path.slice(0, 1) : differingSteps(valuesIn(frame, nodes));
  return distinct(positions.flatMap((position) => trace(frame, sources, [position, ...steps])));
}
