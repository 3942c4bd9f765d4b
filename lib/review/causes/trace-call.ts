import { pairCache } from "@/lib/collections/maps";
import type { Expression, Node } from "@/lib/hcl/ast";
import { isKnown } from "@/lib/values/compare";
import { containsConcealed, SECRET_TEXT } from "@/lib/values/flags";
import type { Path, Value } from "@/lib/values/value";
import { changedFiles } from "./changed-files";
import { type Frame, isEdit, mayDiffer, valuesIn } from "./frame";
import { distinct, type Origin } from "./origins";
import { both, differs, type Pair, partAt, pick } from "./pairs";
import { Site } from "./site";
import { trace, traceLookup } from "./trace-expression";

const IMPURE = ["timestamp", "plantimestamp", "uuid", "bcrypt"];
/** Functions for which a part of the result is the same part of an argument. */
const TRANSPARENT = ["merge", "try", "coalesce", "coalescelist", "tomap", "tolist", "sensitive", "nonsensitive"];

const undone = pairCache<Value>();

/** What the call would give now, had one argument stayed as it was. */
function withOldArgument(frame: Frame, nodes: Pair<Node<"call">>, at: number): Value {
  const [old, now] = nodes;
  return undone(frame, now.args[at], () => {
    const stand: Expression = { kind: "variable", name: "(old)", span: now.span };
    const site = frame.sites[1].bind([stand.name, frame.sites[0].value(old.args[at])]);
    return site.value({ ...now, args: now.args.with(at, stand) });
  });
}

function traceArguments(frame: Frame, nodes: Pair<Node<"call">>, name: string, path: Path): Origin[] {
  const argument = (at: number): Pair<Expression> => both(nodes, ({ args }) => args[at]);
  const { args, expandFinal } = nodes[1];
  if (!expandFinal && (name === "lookup" || name === "element")) {
    const found = traceLookup(frame, argument(0), argument(1), path, name === "element");
    if (found.length > 0) return found;
  }
  const result = partAt(valuesIn(frame, nodes)[1], path);
  const changed = [...args.keys()].filter(
    (at) => mayDiffer(frame, argument(at)) && differs(valuesIn(frame, argument(at))),
  );
  const matters = (at: number): boolean => differs([partAt(withOldArgument(frame, nodes, at), path), result]);
  const needed = changed.length > 1 ? changed.filter(matters) : changed;
  const inner = TRANSPARENT.includes(name) && !expandFinal ? path : [];
  // Where any one of several changes would do, each is a cause.
  return (needed.length > 0 ? needed : changed).flatMap((at) => trace(frame, argument(at), inner));
}

function traceFiles(frame: Frame, call: Node<"call">, name: string): Origin[] {
  const { origins } = frame.comparison;
  const [old, now] = pick(frame.sites, "scope");
  if (old.files === now.files || !/^(file|templatefile)|direxists$/.test(name)) return [];
  const changed = changedFiles(
    [old.files, now.files],
    (files) => new Site({ ...now, files }).value(call),
    /set$|exists$/.test(name),
  );
  if (changed.length > 0 && containsConcealed(frame.sites[1].value(call.args[0])))
    return [origins.of("file", SECRET_TEXT, "a file with a sensitive name changed", call.span)];
  return changed.map(([path, verb]) => origins.file(path, verb));
}

export function traceCall(frame: Frame, nodes: Pair<Node<"call">>, path: Path): Origin[] {
  const { origins } = frame.comparison;
  const [, call] = nodes;
  const name = call.name.replace(/^core::/, "");
  const found = distinct([...traceArguments(frame, nodes, name, path), ...traceFiles(frame, call, name)]);
  if (isEdit(frame.comparison)) return found;

  const isImpureTemplate = () =>
    name.startsWith("template") &&
    !isKnown(frame.sites[1].value(call)) &&
    call.args.every((arg) => isKnown(frame.sites[1].value(arg)));
  if (IMPURE.includes(name) || isImpureTemplate())
    return [...found, origins.of("impure", `${name}()`, `${name}() gives a new value in every run`, call.span)];
  if (name === "abspath" && frame.sites[0].scope.files.cwd !== frame.sites[1].scope.files.cwd)
    return [...found, origins.of("setting", "path.cwd", "the configuration is in another folder", call.span)];
  return found;
}
