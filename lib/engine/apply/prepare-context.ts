import { remember } from "@/lib/collections/maps";
import { blockAddress } from "@/lib/config/addresses/address";
import type { Graph } from "@/lib/config/graph/nodes";
import { awaitedTypes } from "@/lib/engine/awaited";
import { type Connection, type Execution, schemaOf } from "@/lib/engine/execution";
import type { CallContext, PrepareContext } from "@/lib/engine/provider";
import type { Plan } from "@/lib/engine/types";
import { recordKey } from "@/lib/state/state";

/** What a provider may ask about a plan while it gets ready. */
export function prepareContext(
  execution: Execution,
  graph: Graph,
  plan: Plan,
  { address, provider }: Connection,
  base: CallContext,
): PrepareContext {
  const changes = new Map(plan.changes.map((change) => [recordKey(change), change]));
  const pending = new Set(
    plan.changes.flatMap((change) => (change.action === "no-op" ? [] : blockAddress(change.address))),
  );
  const awaited = new Map<string, ReadonlySet<string>>();
  return {
    ...base,
    awaitedBy({ key }) {
      const block = blockAddress(changes.get(key!)!.address);
      return remember(awaited, block, () => awaitedTypes(graph.get(block)!, (other) => pending.has(other.address)));
    },
    pinOf: ({ key }) => changes.get(key!)!.image,
    staying: (type) =>
      [...plan.priorState.records].flatMap(([key, record]) => {
        const isOurs = record.provider === address && record.address.mode === "managed" && record.address.type === type;
        return isOurs && !changes.get(key)?.action.includes("delete") ? [record.attributes] : [];
      }),
    about({ key }, work) {
      const change = changes.get(key!)!;
      const node = graph.get(blockAddress(change.address));
      const site = {
        key,
        block: node?.kind === "resource" ? node.resource : undefined,
        values: [change.before, change.after],
        schema: schemaOf(provider, change.address),
        step: { key: key!, action: "create" } as const,
      };
      return execution.call(site, work);
    },
  };
}
