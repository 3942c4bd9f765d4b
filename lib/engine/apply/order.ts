import { dependantsOf, inDependencyOrder, reachable } from "@/lib/collections/graphs";
import { append, groupBy } from "@/lib/collections/maps";
import { blockAddress } from "@/lib/config/addresses/address";
import { needsOf } from "@/lib/config/graph/graph";
import type { Graph, GraphNode } from "@/lib/config/graph/nodes";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import type { Stage } from "@/lib/engine/types";
import { dependenciesOf } from "@/lib/engine/walk/dependencies";
import { recordKey, type StateRecord } from "@/lib/state/state";
import type { Value } from "@/lib/values/value";
import type { UseOrder } from "./use-order";

// An apply has three kinds of stage: plain deletes, then the configuration's nodes, then the deletes that wait for a new
// object. No edge leads from an earlier kind to a later one, and within a kind there is no cycle, so there is none at all.

const deletes = ({ action }: ResourceChange): boolean =>
  ["delete", "delete-create", "create-delete", "forget"].includes(action);
const writes = ({ action }: ResourceChange): boolean =>
  ["create", "update", "delete-create", "create-delete"].includes(action);
const blockOf = ({ address }: ResourceChange): string => blockAddress(address);

export const deleteStage = (block: string, isLast: boolean): string => `delete ${isLast ? "last " : ""}${block}`;

/** The keys of the objects that stay until the new ones around them are there. */
export const deletedLast = (order: readonly Stage[]): Set<string> =>
  new Set(order.flatMap(({ name, deletes = [] }) => (name.startsWith(deleteStage("", true)) ? deletes : [])));

type Input = Readonly<{
  graph: Graph;
  /** The nodes that the apply evaluates. */
  nodes: readonly GraphNode[];
  changes: readonly ResourceChange[];
  records: ReadonlyMap<string, StateRecord>;
  byUse: UseOrder;
  /** What the change's provider says that one side of it claims. */
  claimsOf(change: ResourceChange, side: Value): readonly string[];
}>;

type Edges = ReadonlyMap<string, readonly string[]>;

/** What each changing block depends on among the others: by its records and uses, and with the configuration too. */
function blockDependencies(
  { graph, records, byUse }: Input,
  changing: ReadonlyMap<string, ResourceChange[]>,
): [Edges, Edges] {
  const [recorded, all] = [new Map<string, string[]>(), new Map<string, string[]>()];
  for (const [block, changes] of changing) {
    const node = graph.get(block);
    const among = (others: readonly string[]): string[] =>
      [...new Set(others)].filter((other) => other !== block && changing.has(other));
    const listed = changes.flatMap((change) => records.get(recordKey(change))?.dependencies ?? []);
    recorded.set(block, among([...listed, ...(byUse.uses.get(block) ?? [])]));
    all.set(block, among([...recorded.get(block)!, ...(node ? dependenciesOf(node) : [])]));
  }
  return [recorded, all];
}

/**
 * For each block with deletes, the blocks whose deletes come after. The configuration counts unless it contradicts the
 * records. Records that were written at different times can contradict each other too; such an edge is dropped.
 */
function deleteEdges(deleting: ReadonlyMap<string, unknown>, recorded: Edges, all: Edges): Edges {
  const within = (edges: Edges) => (block: string) => edges.get(block)!.filter((other) => deleting.has(other));
  const needs = within(inDependencyOrder(deleting.keys(), within(all)).inCycles.length > 0 ? recorded : all);
  const edges = new Map<string, string[]>();
  for (const block of inDependencyOrder(deleting.keys(), needs).order)
    edges.set(
      block,
      needs(block).filter((other) => edges.has(other)),
    );
  return edges;
}

/** The stages of an apply, each after those that it waits for, and the changes with `create_before_destroy` spread. */
export function applyOrder(input: Input): { changes: readonly ResourceChange[]; order: Stage[] } {
  const { nodes, records, byUse, claimsOf } = input;
  const stages = new Map<string, { after: Set<string>; deletes?: string[] }>(
    nodes.map(({ address, needs }) => [address, { after: new Set(needs.map((need) => need.address)) }]),
  );
  const deleting = groupBy(input.changes.filter(deletes), blockOf);
  const changing = deleting.size > 0 ? input.changes.filter((change) => deletes(change) || writes(change)) : [];
  const writing = new Set(input.changes.filter(writes).map(blockOf));
  const [recorded, dependencies] = blockDependencies(input, groupBy(changing, blockOf));
  const edges = deleteEdges(deleting, recorded, dependencies);
  const doomedDependencies = (block: string): readonly string[] => edges.get(block)!;

  const asksToWait = (change: ResourceChange): boolean =>
    change.action === "create-delete" ||
    (change.action !== "delete-create" &&
      (change.deposed !== undefined || records.get(recordKey(change))!.createBeforeDestroy));
  const waiting = [...deleting].flatMap(([block, changes]) => (changes.some(asksToWait) ? block : []));
  const forced = reachable(waiting.flatMap(doomedDependencies), doomedDependencies);
  const goesLast = (change: ResourceChange): boolean =>
    forced.has(blockOf(change)) || asksToWait(change) || byUse.released.has(recordKey(change));
  for (const [block, changes] of deleting) {
    for (const [isLast, group] of groupBy(changes, goesLast))
      stages.set(deleteStage(block, isLast), { after: new Set(), deletes: group.map(recordKey) });
  }

  function wait(stage: string, before: string): void {
    if (stages.has(before)) stages.get(stage)?.after.add(before);
  }
  function aroundWrites(deleted: string, written: string): void {
    if (!writing.has(written)) return;
    wait(written, deleteStage(deleted, false));
    wait(deleteStage(deleted, true), written);
  }
  for (const [block, others] of dependencies) {
    aroundWrites(block, block);
    for (const other of others) {
      aroundWrites(block, other);
      aroundWrites(other, block);
    }
  }
  for (const [block, others] of edges) {
    for (const other of others) {
      wait(deleteStage(other, false), deleteStage(block, false));
      for (const isLast of [false, true]) wait(deleteStage(other, true), deleteStage(block, isLast));
    }
  }
  for (const [block, others] of byUse.waits) for (const other of others) wait(block, other);
  // A block that is renamed has no edge to its old self, and would race it for the name. Several blocks can hold one
  // name, each on its own host; two provider blocks can also mean one host, so a write waits for them all.
  const holders = new Map<string, string[]>();
  for (const [block, changes] of deleting)
    for (const claim of new Set(changes.flatMap((change) => claimsOf(change, change.before))))
      append(holders, claim, block);
  for (const change of holders.size > 0 ? input.changes.filter(writes) : []) {
    for (const holder of claimsOf(change, change.after).flatMap((claim) => holders.get(claim) ?? []))
      wait(blockOf(change), deleteStage(holder, false));
  }
  // A check's data source looks at the outcome.
  const checking = nodes.filter((node) => node.kind === "resource" && node.resource.check);
  const dependants = dependantsOf(checking.length > 0 ? nodes : [], needsOf);
  for (const node of checking) {
    const later = reachable([node], dependants);
    for (const block of writing) if (!later.has(input.graph.get(block)!)) wait(node.address, block);
  }

  // The nodes come in order, and only a delete, a wait or a check upsets that.
  const isInOrder = deleting.size + byUse.waits.size + checking.length === 0;
  const order = isInOrder
    ? [...stages.keys()]
    : inDependencyOrder(stages.keys(), (name) => stages.get(name)!.after).order;
  return {
    order: order.map((name) => {
      const { after, deletes } = stages.get(name)!;
      return { name, after: [...after], deletes, turns: byUse.turns.get(name) };
    }),
    changes: input.changes.map((change) =>
      change.action === "delete-create" && goesLast(change) ? { ...change, action: "create-delete" } : change,
    ),
  };
}
