import { remember } from "@/lib/collections/maps";
import { formatKey, type InstanceKey } from "@/lib/config/addresses/pattern";
import type { GraphNode, NodeOf } from "@/lib/config/graph/nodes";
import type { Repeat } from "@/lib/engine/walk/expansion";
import { expansionAt } from "@/lib/engine/walk/lazy-evaluator";
import type { ModuleInstance } from "@/lib/engine/walk/scope";
import { withoutFlags } from "@/lib/values/flags";
import type { Path } from "@/lib/values/value";
import { boundAs, type Comparison, type Frame } from "./frame";
import { distinct, type Origin, via } from "./origins";
import { both, differingPath, differingSteps, type Pair, partAt } from "./pairs";
import { siteOf } from "./site";
import { stepOf, trace } from "./trace-expression";

type Modules = Pair<ModuleInstance>;

const idOf = ([old, now]: Modules, name: string): string => `${old.prefix} ${now.prefix} ${name}`;

/** Undefined unless both evaluators declare it. */
function nodesOf({ evaluators }: Comparison, modules: Modules, name: string): Pair<GraphNode> | undefined {
  const [old, now] = both(evaluators, (evaluator, side) => evaluator.node(modules[side], name));
  return old && now && [old, now];
}

export const frameOf = (comparison: Comparison, modules: Modules, nodes: Pair<GraphNode>): Frame =>
  remember(comparison.frames, idOf(modules, nodes[1].name), () => ({
    comparison,
    modules,
    sites: both(comparison.evaluators, (evaluator, side) => siteOf(evaluator.scope(modules[side], nodes[side]))),
    bound: undefined,
    block: undefined,
  }));

/** Why the `count`, `for_each` or `enabled` of a resource or a module call differs. */
export function traceRepetition(comparison: Comparison, modules: Modules, name: string, path: Path = []): Origin[] {
  const nodes = nodesOf(comparison, modules, name);
  if (!nodes) return [];
  const [old, now] = both(nodes, expansionAt);
  if (!old || old.kind !== now?.kind)
    return old === now ? [] : [comparison.origins.edit(undefined, now?.expression.span ?? nodes[1].span)];
  const found = trace(
    frameOf(comparison, modules, nodes),
    [old.expression, now.expression],
    now.kind === "for_each" ? path : [],
  );
  return via(found, nodes[1].address);
}

/** The frame of one instance of the resource or module call `name`. */
export function repeated(
  frame: Frame,
  name: string,
  repeats: Pair<Repeat>,
  sites = both(frame.sites, (site, side) => site.bind(repeats[side].binding)),
): Frame {
  const { comparison, modules } = frame;
  const [old, { key, binding }] = repeats;
  if (!binding && !old.binding) return frame;
  function why([, ...path]: Path): Origin[] {
    if (old.key === key) return traceRepetition(comparison, modules, name, [key!, ...path]);
    const { span } = comparison.evaluators[1].node(modules[1], name)!;
    return [comparison.origins.edit(undefined, span, () => `a moved block gives ${name} another key`)];
  }
  return { comparison, modules, sites, bound: { name: binding?.[0] ?? "", why, outer: undefined }, block: frame };
}

function traceVariable(
  comparison: Comparison,
  modules: Modules,
  nodes: Pair<NodeOf<"variable">>,
  path: Path,
): Origin[] {
  const { evaluators, origins } = comparison;
  const [old, now] = nodes;
  const { name, span, variable } = now;
  if (!modules[1].parent || !modules[0].parent) {
    if (old !== now) return [];
    const values = both(evaluators, (evaluator, side) => evaluator.value(modules[side], name));
    // `-var` gives a string where the default is a number, and most uses convert one to the other.
    const [was, is] = both(values, (value) => stepOf(withoutFlags(partAt(value, path))));
    const isLastResort = was !== undefined && was === is;
    return [{ ...origins.of("variable", name, origins.difference(name, "changed", values, path), span), isLastResort }];
  }
  if (!old.argument || !now.argument) {
    const place = now.argument?.span ?? (old.argument ? now.module.caller!.call.span : variable.defaultSpan);
    return old === now ? [] : [origins.edit(undefined, place ?? span)];
  }
  const parents = both(modules, ({ parent }) => parent!);
  const frame = remember(comparison.frames, idOf(modules, `${name} given`), () => {
    const sites = both(evaluators, (evaluator, side) => siteOf(evaluator.argumentScope(parents[side], nodes[side])));
    return repeated(
      { comparison, modules: parents, sites, bound: undefined, block: undefined },
      `module.${now.module.caller!.call.name}`,
      modules,
    );
  });
  const found = trace(frame, [old.argument, now.argument], path);
  // The variable's type, and the defaults within that, shape the value too.
  return found.length > 0 || old === now ? found : [origins.edit(undefined, span)];
}

function traceResource(comparison: Comparison, modules: Modules, node: GraphNode, path: Path): Origin[] {
  const { name } = node;
  const upstream = (key: InstanceKey, rest: Path): Origin[] =>
    comparison.upstream(modules[1].prefix + name + formatKey(key), rest);
  const expansion = expansionAt(node);
  if (!expansion) return upstream(undefined, path);
  const values = both(comparison.evaluators, (evaluator, side) => evaluator.value(modules[side], name));
  const repeats = both(comparison.evaluators, (evaluator, side) => evaluator.repeats(modules[side], name));
  if (expansion.kind === "enabled")
    return repeats.every((side) => side.has(undefined))
      ? upstream(undefined, path)
      : traceRepetition(comparison, modules, name);
  return (path.length > 0 ? path.slice(0, 1) : differingSteps(values)).flatMap((key) =>
    repeats.every((side) => side.has(key))
      ? upstream(key, path.slice(1))
      : traceRepetition(comparison, modules, name, [key]),
  );
}

/** Why a variable, a local, an output or a resource differs. */
function traceDeclared(comparison: Comparison, modules: Modules, name: string, wanted: Path): Origin[] {
  const nodes = nodesOf(comparison, modules, name);
  const values = both(comparison.evaluators, (evaluator, side) => evaluator.value(modules[side], name));
  const path = differingPath(values, wanted);
  if (!nodes || !path) return [];
  return remember(comparison.traced, idOf(modules, name + JSON.stringify(path)), () => {
    const [old, now] = nodes;
    if (now.kind === "resource") return distinct(traceResource(comparison, modules, now, path));
    if (old.kind === "variable" && now.kind === "variable")
      return via(traceVariable(comparison, modules, [old, now], path), now.address);
    const written = both(
      nodes,
      (node) => (node.kind === "local" ? node.local : (node as NodeOf<"output">).output).value,
    );
    return via(trace(frameOf(comparison, modules, nodes), written, path), now.address);
  });
}

function traceModule({ comparison, modules, sites }: Frame, name: string, path: Path): Origin[] {
  const children = both(comparison.evaluators, (evaluator, side) => evaluator.children(modules[side], name));
  const values = both(sites, ({ scope }) => partAt(scope.variables.get("module")!, [name]));
  const isRepeated = modules[1].module.calls.get(name)?.repetition !== undefined;
  const keys = !isRepeated ? [undefined] : path.length > 0 ? path.slice(0, 1) : differingSteps(values);
  const [output, ...rest] = path.slice(isRepeated ? 1 : 0);
  return distinct(
    keys.flatMap((key) => {
      const [old, now] = both(children, (side) => side.get(key));
      if (!old || !now) return traceRepetition(comparison, modules, `module.${name}`, key === undefined ? [] : [key]);
      const outputs = output === undefined ? [...now.module.outputs.keys()] : [output];
      return outputs.flatMap((read) => traceDeclared(comparison, [old, now], `output.${read}`, rest));
    }),
  );
}

/** Why a reference differs. `path` holds all that follows its first name. */
export function traceName(frame: Frame, root: string, path: Path): Origin[] {
  const { comparison, modules, sites } = frame;
  const { origins } = comparison;
  const bound = boundAs(frame.bound, root);
  if (bound) return bound.why(path);
  // What is kept holds nothing of an ephemeral resource, so none is the cause of a change.
  if (root === "ephemeral") return [];
  if (root === "module") return traceModule(frame, String(path[0]), path.slice(1));
  if (root === "path" || root === "terraform") {
    const values = both(sites, ({ scope }) => scope.variables.get(root)!);
    if (path[0] !== "module")
      return [origins.of("setting", `${root}.${path[0]}`, origins.difference(root, "changed", values, path))];
    const { caller } = modules[1].module;
    return [
      caller
        ? origins.edit(undefined, caller.call.sourceSpan)
        : origins.of("setting", "path.module", "it has moved out of its module"),
    ];
  }
  const length = root === "data" || root === "resource" ? 2 : 1;
  const name = [...(root === "resource" ? [] : [root]), ...path.slice(0, length)].join(".");
  return traceDeclared(comparison, modules, name, path.slice(length));
}
