import { dependantsOf, inDependencyOrder, reachable } from "@/lib/collections/graphs";
import { parseProviderAddress } from "@/lib/config/addresses/provider-source";
import type { Configuration } from "@/lib/config/module";
import { Report } from "@/lib/config/report";
import type { Span } from "@/lib/hcl/source";
import { declare, newNode } from "./declare";
import { endOf, type Graph, type GraphNode, targetOf, usesProvider } from "./nodes";

export const needsOf = (node: GraphNode): readonly GraphNode[] => node.needs;

/** A provider without a block has an empty one, unless it goes by an alias. */
function addDefaultProviders(nodes: Map<string, GraphNode>, { root }: Configuration, report: Report): void {
  for (const node of nodes.values()) {
    if (!usesProvider(node) || nodes.has(node.provider)) continue;
    const { source, alias } = parseProviderAddress(node.provider);
    const detail = `${node.address} uses ${node.provider}. Add a provider block with that alias.`;
    if (alias) report.error(undefined, "Provider configuration not present", detail);
    else nodes.set(node.provider, newNode({ kind: "provider", source }, root, node.provider, node.span));
  }
}

function join(node: GraphNode, nodes: Graph): void {
  const { module } = node;
  const addresses = new Set(node.references.concat(node.orderings).map((reference) => targetOf(reference, module)));
  addresses.delete(node.address);
  if (usesProvider(node)) addresses.add(node.provider);
  if (node.kind === "module-end") addresses.add(node.address.split(" ")[0]);
  if (node.kind === "import") nodes.get(node.import.block)?.needs.push(node);
  if (module.caller) {
    const call = module.prefix.slice(0, -1);
    addresses.add(call);
    for (const reference of node.argumentReferences) addresses.add(targetOf(reference, module.caller.module));
    if (node.kind !== "provider") nodes.get(endOf(call))!.needs.push(node);
  }
  addresses.forEach((address) => node.needs.push(nodes.get(address)!));
}

function reportCycles(nodes: Graph, inCycles: readonly GraphNode[], report: Report): void {
  const dependants = dependantsOf(nodes.values(), needsOf);
  const reported = new Set<GraphNode>();
  for (const start of inCycles) {
    if (reported.has(start)) continue;
    const above = reachable([start], dependants);
    const members = [...reachable([start], needsOf)].filter((node) => above.has(node));
    for (const member of members) reported.add(member);
    const summary = `Cycle: ${members.map(({ address }) => address).join(", ")}`;
    report.error(undefined, summary, "Each of these waits for another of them. Remove one of the references.");
  }
}

const graphs = new WeakMap<Configuration, Graph>();

/** Throws a DiagnosticError for a cycle. */
export function referenceGraph(configuration: Configuration): Graph {
  if (graphs.has(configuration)) return graphs.get(configuration)!;
  const report = new Report();
  const nodes = new Map(configuration.modules.flatMap(declare).map((node) => [node.address, node]));
  addDefaultProviders(nodes, configuration, report);
  report.throwErrors();
  nodes.forEach((node) => join(node, nodes));
  const { order, inCycles } = inDependencyOrder(nodes.values(), needsOf);
  if (inCycles.length > 0) reportCycles(nodes, inCycles, report);
  report.throwErrors();
  const graph = new Map(order.map((node) => [node.address, node]));
  graphs.set(configuration, graph);
  return graph;
}

export type Declaration = Readonly<{
  address: string;
  kind: "variable" | "local" | "output" | "resource" | "data" | "ephemeral" | "module" | "provider";
  span: Span;
  dependsOn: string[];
}>;

function shownKind(node: GraphNode): Declaration["kind"] | undefined {
  if (node.kind === "check" || node.kind === "import" || node.kind === "module-end") return undefined;
  return node.kind === "resource" && node.resource.mode === "data" ? "data" : node.kind;
}

/** The graph as people see it: a reference to a whole module leads to each thing in it. */
export function declarationGraph(configuration: Configuration): Declaration[] {
  return [...referenceGraph(configuration).values()].flatMap((node) => {
    const kind = shownKind(node);
    if (!kind) return [];
    const needed = reachable(node.needs, (other) => (shownKind(other) ? [] : other.needs));
    const dependsOn = [...needed].filter(shownKind).map(({ address }) => address);
    return [{ address: node.address, kind, span: node.span, dependsOn }];
  });
}
