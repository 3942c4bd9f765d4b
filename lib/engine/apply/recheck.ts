import { blockAddress } from "@/lib/config/addresses/address";
import { referenceGraph } from "@/lib/config/graph/graph";
import { providerNode } from "@/lib/config/graph/nodes";
import type { Environment } from "@/lib/engine/environment";
import { type Connection, Execution, schemaOf } from "@/lib/engine/execution";
import { type Snapshot, walkState } from "@/lib/engine/inspect";
import { openRecord, readObject } from "@/lib/engine/objects";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { isReadOnly, own, type ResourceSchema } from "@/lib/engine/schema/schema";
import type { Plan } from "@/lib/engine/types";
import { dependenciesOf } from "@/lib/engine/walk/dependencies";
import { recordKey } from "@/lib/state/state";
import { isKnown, sameValue } from "@/lib/values/compare";
import type { Value } from "@/lib/values/value";

/** A finished plan's providers, configured again for questions that change nothing. One that cannot be yet is absent. */
export type Reconnection = Readonly<{ execution: Execution; connections: ReadonlyMap<string, Connection> }>;

export const reconnect = (
  environment: Environment,
  { priorState: state, variables, timestamp, changes }: Plan,
  providers = changes.map(({ provider }) => provider),
): Promise<Reconnection> => connectProviders(environment, { state, variables }, timestamp, providers);

export async function connectProviders(
  environment: Environment,
  { state, variables }: Snapshot,
  planTime: string,
  providers: readonly string[],
): Promise<Reconnection> {
  const execution = new Execution({ ...environment, onEvent: undefined });
  const addresses = [...new Set(providers)];
  const walk = await walkState(execution, state, { variables, planTime }, (graph) =>
    addresses.flatMap((address) => providerNode(graph, address) ?? []),
  );
  const connections = new Map<string, Connection>();
  for (const address of addresses) {
    await execution.attempt(async () => {
      const connection = await walk.connection(address);
      if (isKnown(connection.config)) connections.set(address, connection);
    });
  }
  return { execution, connections };
}

/** What a provider only reports, such as an address, moves with each restart, and would keep a crashing object from being fixed. */
function differingSettings({ attributes }: ResourceSchema, before: Value, now: Value): string[] {
  if (before.kind !== "object" || now.kind !== "object") return [];
  return [...now.entries].flatMap(([name, value]) => {
    const attribute = own(attributes, name);
    const isReported = name !== "id" && attribute && isReadOnly(attribute);
    return isReported || sameValue(before.entries.get(name) ?? value, value) ? [] : name;
  });
}

/**
 * Reads again what a plan changes, and sees that what those changes need is still there. Gives a clause for each
 * difference, and throws a DiagnosticError if it cannot look.
 */
export async function changesSince(plan: Plan, { execution, connections }: Reconnection): Promise<string[]> {
  // Such a plan never claimed to know the host.
  if (!plan.options.refresh) return [];
  const graph = referenceGraph(execution.environment.configuration);
  const isTouched = ({ action, importId }: ResourceChange): boolean =>
    (action !== "no-op" && action !== "forget") || importId !== undefined;
  const written = plan.changes.filter((change) => isTouched(change) && change.action !== "delete");
  const needed = new Set(
    [...new Set(written.map(({ address }) => graph.get(blockAddress(address))))].flatMap((node) =>
      node ? dependenciesOf(node) : [],
    ),
  );

  async function compare(change: ResourceChange): Promise<string[]> {
    const key = recordKey(change);
    const [record, connection] = [plan.priorState.records.get(key), connections.get(change.provider)];
    if (!record || !connection || change.address.mode === "data") return [];
    const before = await openRecord(execution, connection, record);
    const read = (): ReturnType<typeof readObject> => readObject(execution, connection, record, before);
    const now = await execution.perform({ key, action: "refresh" }, undefined, read, () => undefined);
    if (!now) return [`${key} is gone`];
    const names = isTouched(change)
      ? differingSettings(schemaOf(connection.provider, change.address), before.value, now.value)
      : [];
    return names.length > 0 ? [`${key} has changed (${names.join(", ")})`] : [];
  }
  const relevant = plan.changes.filter((change) => isTouched(change) || needed.has(blockAddress(change.address)));
  return (await Promise.all(relevant.map(compare))).flat();
}
