import { blockAddress } from "@/lib/config/address";
import { needsOf } from "@/lib/config/graph";
import type { Graph, GraphNode } from "@/lib/config/nodes";
import { dependantsOf, groupBy, inDependencyOrder, reachable } from "@/lib/config/ordering";
import { type StateRecord, recordKey } from "@/lib/state/state";
import type { ResourceChange } from "./changes";
import { dependenciesOf } from "./dependencies";
import type { Stage } from "./types";

// An apply has three kinds of stage: plain deletes, then the configuration's nodes, then the deletes that wait for a new
// object. No edge leads from an earlier kind to a later one, and within a kind there is no cycle, so there is none at all.

const deletes = ({ action }: ResourceChange): boolean =>
  ["delete", "delete-create", "create-delete", "forget"].includes(action);
const writes = ({ action }: ResourceChange): boolean =>
  ["create", "update", "delete-create", "create-delete"].includes(action);
const blockOf = ({ address }: ResourceChange): string => blockAddress(address);

export const deleteStage = (block: string, isLast: boolean): string => `delete ${isLast ? "last " : ""}${block}`;

type Input = Readonly<{
  graph: Graph;
  /** The nodes that the apply evaluates. */
  nodes: readonly GraphNode[];
  changes: readonly ResourceChange[];
  records: ReadonlyMap<string, StateRecord>;
}>;

/** What each changing block depends on: by its records, and by the configuration where they do not say the opposite. */
function blockDependencies(
  { graph, records }: Input,
  changing: ReadonlyMap<string, ResourceChange[]>,
): Map<string, string[]> {
  const stored = new Map<string, Set<string>>();
  for (const [block, changes] of changing) {
    stored.set(block, new Set(changes.flatMap((change) => records.get(recordKey(change))?.dependencies ?? [])));
  }
  return new Map(
    Array.from(stored, ([block, recorded]) => {
      const node = graph.get(block);
      const configured = (node ? dependenciesOf(node) : []).filter(
        (other) => !recorded.has(other) && !stored.get(other)?.has(block),
      );
      return [block, [...recorded, ...configured].filter((other) => other !== block && changing.has(other))];
    }),
  );
}

/** The stages of an apply, each after those that it waits for, and the changes with `create_before_destroy` spread. */
export function applyOrder(input: Input): { changes: readonly ResourceChange[]; order: Stage[] } {
  const { nodes, records } = input;
  const stages = new Map<string, { after: Set<string>; deletes?: string[] }>(
    nodes.map(({ address, needs }) => [address, { after: new Set(needs.map((need) => need.address)) }]),
  );
  const changing = groupBy(
    input.changes.filter((change) => deletes(change) || writes(change)),
    blockOf,
  );
  const deleting = groupBy(input.changes.filter(deletes), blockOf);
  const writing = new Set(input.changes.filter(writes).map(blockOf));
  const dependencies = deleting.size > 0 ? blockDependencies(input, changing) : new Map<string, string[]>();
  const doomedDependencies = (block: string): string[] =>
    dependencies.get(block)?.filter((other) => deleting.has(other)) ?? [];

  const asksToWait = (change: ResourceChange): boolean =>
    change.action === "create-delete" ||
    (change.action !== "delete-create" &&
      (change.deposed !== undefined || records.get(recordKey(change))!.createBeforeDestroy));
  const waiting = [...deleting].flatMap(([block, changes]) => (changes.some(asksToWait) ? block : []));
  const forced = reachable(waiting.flatMap(doomedDependencies), doomedDependencies);
  for (const [block, changes] of deleting) {
    for (const [isLast, group] of groupBy(changes, (change) => forced.has(block) || asksToWait(change))) {
      stages.set(deleteStage(block, isLast), { after: new Set(), deletes: group.map(recordKey) });
    }
  }

  function wait(stage: string, before: string): void {
    if (stages.has(before)) stages.get(stage)?.after.add(before);
  }
  function aroundWrites(deleted: string, written: string): void {
    if (!writing.has(written)) return;
    wait(written, deleteStage(deleted, false));
    wait(deleteStage(deleted, true), written);
  }
  // Records that were written at different times can contradict each other; such an edge is dropped.
  const rank = new Map(
    inDependencyOrder(deleting.keys(), doomedDependencies).order.map((block, index) => [block, index]),
  );
  for (const [block, others] of dependencies) {
    aroundWrites(block, block);
    for (const other of others) {
      aroundWrites(block, other);
      aroundWrites(other, block);
      if (!deleting.has(block) || !deleting.has(other) || rank.get(other)! > rank.get(block)!) continue;
      for (const isLast of [false, true])
        for (const isOtherLast of [false, true]) wait(deleteStage(other, isOtherLast), deleteStage(block, isLast));
    }
  }
  // A check's data source looks at the outcome.
  const dependants = dependantsOf(nodes, needsOf);
  for (const node of nodes.filter((node) => node.kind === "resource" && node.resource.check)) {
    const later = reachable([node], dependants);
    for (const block of writing) if (!later.has(input.graph.get(block)!)) wait(node.address, block);
  }

  const { order } = inDependencyOrder(stages.keys(), (name) => stages.get(name)!.after);
  return {
    order: order.map((name) => ({ name, after: [...stages.get(name)!.after], deletes: stages.get(name)!.deletes })),
    changes: input.changes.map((change) =>
      change.action === "delete-create" && forced.has(blockOf(change))
        ? { ...change, action: "create-delete" }
        : change,
    ),
  };
}
