import { dependantsOf, inDependencyOrder } from "@/lib/collections/graphs";
import { append } from "@/lib/collections/maps";
import { blockAddress } from "@/lib/config/addresses/address";
import type { Execution } from "@/lib/engine/execution";
import { runSchedule } from "@/lib/engine/walk/schedule";
import type { Held } from "./objects";

/** An object, or a block address or name that stands for some. Going through names keeps the edges few. */
type Node = Held | string;

/** Works on each object after those that it needs, or before them. The order comes from records alone, with no configuration. */
export async function inUndoOrder(
  execution: Execution,
  objects: readonly Held[],
  direction: "needs first" | "users first",
  work: (held: Held) => Promise<void>,
): Promise<void> {
  const named = new Map<string, Held[]>();
  for (const held of objects) {
    const { record, connection, object } = held;
    append(named, blockAddress(record.address), held);
    for (const { name } of connection.provider.links?.offers(record.address.type, object.value) ?? [])
      append(named, name, held);
  }
  function needsOf(node: Node): readonly Node[] {
    if (typeof node === "string") return named.get(node)!;
    const uses = node.connection.provider.links?.uses(node.record.address.type, node.object.value) ?? [];
    return [...uses.map(({ name }) => name), ...node.record.dependencies].filter((name) => named.has(name));
  }
  const nodes: Node[] = [...objects, ...named.keys()];
  const needs = direction === "needs first" ? needsOf : dependantsOf(nodes, needsOf);
  const { order } = inDependencyOrder(nodes, needs);
  const places = new Map(order.map((node, place) => [node, place]));
  await runSchedule(execution, {
    items: order,
    // Records that were written at different times can need each other. The edge that closes a cycle is dropped.
    needs: (node) => needs(node).filter((need) => places.get(need)! < places.get(node)!),
    run: async (node) => (typeof node === "string" ? undefined : work(node)),
    // Whatever can still go back should.
    survives: () => true,
  });
}
