import { dependantsOf, reachable } from "@/lib/collections/graphs";
import { blockAddress, type InstanceAddress, modulePrefix } from "@/lib/config/addresses/address";
import type { Graph, NodeOf } from "@/lib/config/graph/nodes";
import { failProvisioner } from "@/lib/engine/apply/provisioners";
import { openRecord, planDelete } from "@/lib/engine/objects";
import { dependenciesOf } from "@/lib/engine/walk/dependencies";
import { recordKey, type StateRecord } from "@/lib/state/state";
import type { Reason } from "./changes";
import type { Planning } from "./planning";
import { removalOf, removalsOf } from "./removals";
import { failDestroy } from "./resource";

export function declaringNode(graph: Graph, address: InstanceAddress): NodeOf<"resource"> | undefined {
  const node = graph.get(blockAddress(address));
  return node?.kind === "resource" ? node : undefined;
}

function deleteReason(
  { walk, prior }: Planning,
  record: StateRecord,
  modules: ReadonlySet<string>,
): Reason | undefined {
  const { address } = record;
  const node = declaringNode(walk.graph, address);
  if (record.deposed) return undefined;
  if (!node)
    return prior.previous.has(recordKey(record))
      ? "delete_because_no_move_target"
      : "delete_because_no_resource_config";
  if (!modules.has(modulePrefix(address.module))) return "delete_because_no_module";
  if (node.resource.enabled && address.key === undefined) return "delete_because_enabled_false";
  const kind = node.resource.repetition?.kind;
  if (kind === "count" && typeof address.key === "number") return "delete_because_count_index";
  return kind === "for_each" && typeof address.key === "string"
    ? "delete_because_each_key"
    : "delete_because_wrong_repetition";
}

export function isSelected({ walk, selection }: Planning, { address }: StateRecord): boolean {
  if (selection.isWhole) return true;
  const node = declaringNode(walk.graph, address);
  return node ? selection.hasNode(node) && selection.hasInstance(node, address) : selection.names(address);
}

/** The selected records that no instance of the configuration claims: old keys, blocks that are gone, deposed objects. */
export const unclaimedRecords = (planning: Planning): StateRecord[] =>
  [...planning.prior.records].flatMap(([key, record]) =>
    !planning.visited.has(key) && isSelected(planning, record) ? record : [],
  );

/** Refreshes them, and in a normal plan deletes or forgets them. */
export async function planUnclaimed(planning: Planning, records: readonly StateRecord[]): Promise<void> {
  const { walk, prior, changes, options } = planning;
  const { configuration, runCommand } = walk.execution.environment;
  const removals = removalsOf(configuration);
  const modules = new Set(
    configuration.modules.flatMap((module) => walk.instancesOf(module).map(({ prefix }) => prefix)),
  );
  await walk.execution.each(records, async (record) => {
    const key = recordKey(record);
    if (record.address.mode === "data") return void prior.records.delete(key);
    const resource = declaringNode(walk.graph, record.address)?.resource;
    const removal = removalOf(removals, blockAddress(record.address));
    const connection = await walk.connection(record.provider);
    const isForgotten = removal?.destroy === false;
    const held = isForgotten
      ? await openRecord(walk.execution, connection, record)
      : await prior.object(key, connection, resource);
    if (!held || options.mode !== "normal") return;
    if (resource?.preventDestroy && !record.deposed) failDestroy(resource, key);
    const [provisioner] = (resource ?? removal)?.provisioners ?? [];
    if (provisioner && !runCommand) failProvisioner(provisioner);
    if (!isForgotten) await planDelete(walk.execution, connection, record, held, resource);
    const change = prior.changeOf(record, isForgotten ? "forget" : "delete", held.value);
    changes.set(key, { ...change, reason: deleteReason(planning, record, modules) });
  });
}

/** A destroy takes along what depends on a target, and spares what an excluded object depends on. */
export function doomedRecords({ walk, prior, selection, options }: Planning): StateRecord[] {
  const records = [...prior.records.values()];
  if (selection.isWhole) return records;
  const dependencies = ({ address, dependencies }: StateRecord): string[] => {
    const node = declaringNode(walk.graph, address);
    return [...dependencies, ...(node ? dependenciesOf(node) : [])];
  };
  // Within one module, a resource depends on the others of its own module instance alone.
  const place = ({ module }: InstanceAddress, block: string): string => {
    const prefix = module.map(({ name }) => `module.${name}.`).join("");
    const isSibling = block.startsWith(prefix) && !block.startsWith("module.", prefix.length);
    return isSibling ? modulePrefix(module) + block.slice(prefix.length) : block;
  };
  const needed = (record: StateRecord): string[] => dependencies(record).map((block) => place(record.address, block));
  const offered = ({ address }: StateRecord): string[] => [
    blockAddress(address),
    place(address, blockAddress(address)),
  ];
  /** The records that `starts` lead to, where a record's `from` names meet the `to` names of others. */
  function spread(starts: StateRecord[], from: typeof needed, to: typeof needed): Set<StateRecord | string> {
    const byName = dependantsOf<StateRecord | string>(records, (record) => to(record as StateRecord));
    return reachable<StateRecord | string>(starts, (item) => (typeof item === "string" ? byName(item) : from(item)));
  }
  const [named, others] = [true, false].map((wanted) =>
    records.filter(({ address }) => selection.names(address) === wanted),
  );
  const isExcluding = options.excludes.length > 0;
  const reached = isExcluding ? spread(others, needed, offered) : spread(named, offered, needed);
  return records.filter((record) => reached.has(record) !== isExcluding);
}

/** As in Terraform, a destroy takes even what a `removed` block would only forget. */
export async function planDestroy({ walk, prior, changes }: Planning, records: readonly StateRecord[]): Promise<void> {
  const { configuration, runCommand } = walk.execution.environment;
  const removals = removalsOf(configuration);
  const managed = records.filter(({ address }) => address.mode === "managed");
  await walk.execution.each(managed, async (record) => {
    const resource = declaringNode(walk.graph, record.address)?.resource;
    const removal = removalOf(removals, blockAddress(record.address));
    if (resource?.preventDestroy && !record.deposed) failDestroy(resource, recordKey(record));
    const provisioner = (resource ?? removal)?.provisioners.find(({ when }) => when === "destroy");
    if (provisioner && !runCommand) failProvisioner(provisioner);
    const connection = await walk.connection(record.provider);
    const held = await openRecord(walk.execution, connection, record);
    await planDelete(walk.execution, connection, record, held, resource);
    changes.set(recordKey(record), { ...prior.changeOf(record, "delete", held.value), previousAddress: undefined });
  });
}
