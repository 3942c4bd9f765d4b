import { dependantsOf, reachable } from "@/lib/collections/graphs";
import {
  blockAddress,
  covers,
  formatAddress,
  type InstanceAddress,
  parseAddress,
  parsePattern,
} from "@/lib/config/addresses/address";
import type { AddressPattern } from "@/lib/config/addresses/pattern";
import { needsOf } from "@/lib/config/graph/graph";
import type { Graph, GraphNode } from "@/lib/config/graph/nodes";
import type { PlanOptions, PlanScope } from "@/lib/engine/types";
import { resourcesBehind } from "@/lib/engine/walk/dependencies";
import { fail } from "@/lib/hcl/diagnostic";

/** The part of a configuration and its state that `-target` and `-exclude` leave. */
export type Selection = Readonly<{
  isWhole: boolean;
  hasNode(node: GraphNode): boolean;
  /** For an instance of a node that is selected. */
  hasInstance(node: GraphNode, address: InstanceAddress): boolean;
  /** Whether the options take in this address by name, whatever depends on what. */
  names(address: InstanceAddress): boolean;
}>;

const keyless = (pattern: AddressPattern): string => `${pattern.map(({ name }) => name).join(".")}.`;
const touches = (pattern: AddressPattern, { address }: GraphNode): boolean =>
  `${address}.`.startsWith(keyless(pattern));

function selectTargets(graph: Graph, patterns: readonly AddressPattern[]): Selection {
  const nodes = [...graph.values()];
  const named = new Set(
    nodes.filter((node) => node.kind === "resource" && patterns.some((pattern) => touches(pattern, node))),
  );
  const needed = reachable(named, needsOf);
  // An output comes along if it reads resources, and all of those are in.
  const outputs = nodes.filter((node) => {
    const resources = node.kind === "output" && !node.module.caller ? resourcesBehind(node) : [];
    return resources.length > 0 && resources.every((resource) => needed.has(resource));
  });
  const included = reachable([...needed, ...outputs], needsOf);
  const names = (address: InstanceAddress): boolean => patterns.some((pattern) => covers(pattern, address));
  return {
    isWhole: false,
    hasNode: (node) => included.has(node),
    hasInstance: (node, address) => !named.has(node) || names(address),
    names,
  };
}

function selectAllBut(graph: Graph, patterns: readonly AddressPattern[]): Selection {
  const nodes = [...graph.values()];
  const dependants = dependantsOf(nodes, needsOf);
  const named = nodes.filter((node) => node.kind === "resource" && patterns.some((pattern) => touches(pattern, node)));
  const left = reachable(named.flatMap(dependants), dependants);
  const whole = patterns.filter((pattern) => pattern.every(({ key }) => key === undefined));
  for (const node of named) if (whole.some((pattern) => touches(pattern, node))) left.add(node);
  const names = (address: InstanceAddress): boolean => !patterns.some((pattern) => covers(pattern, address));
  return { isWhole: false, hasNode: (node) => !left.has(node), hasInstance: (_, address) => names(address), names };
}

function selectAsked(graph: Graph, { targets, excludes }: PlanOptions): Selection {
  if (targets.length > 0 && excludes.length > 0) {
    fail(undefined, "Invalid combination of arguments", "Use either -target or -exclude, not both.");
  }
  if (targets.length > 0)
    return selectTargets(
      graph,
      targets.map((text) => parsePattern(text, `Invalid target "${text}"`)),
    );
  if (excludes.length > 0)
    return selectAllBut(
      graph,
      excludes.map((text) => parsePattern(text, `Invalid exclude "${text}"`)),
    );
  return { isWhole: true, hasNode: () => true, hasInstance: () => true, names: () => true };
}

function within(graph: Graph, { instances, outputs }: PlanScope, asked: Selection): Selection {
  const keys = new Set(instances);
  const addresses = [
    ...instances.map((key) => blockAddress(parseAddress(key))),
    ...outputs.map((name) => `output.${name}`),
  ];
  const included = reachable(
    addresses.flatMap((address) => graph.get(address) ?? []),
    needsOf,
  );
  return {
    isWhole: false,
    hasNode: (node) => included.has(node) && asked.hasNode(node),
    hasInstance: (node, address) => keys.has(formatAddress(address)) && asked.hasInstance(node, address),
    names: (address) => keys.has(formatAddress(address)) && asked.names(address),
  };
}

export function select(graph: Graph, options: PlanOptions): Selection {
  const asked = selectAsked(graph, options);
  return options.scope ? within(graph, options.scope, asked) : asked;
}
