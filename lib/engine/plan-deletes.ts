import { type InstanceAddress, blockAddress, modulePrefix } from "@/lib/config/address";
import type { Graph, NodeOf } from "@/lib/config/nodes";
import { groupBy, reachable } from "@/lib/config/ordering";
import { type StateRecord, recordKey } from "@/lib/state/state";
import { dependenciesOf } from "./dependencies";
import { openRecord } from "./objects";
import { refuseDestroy } from "./plan-resource";
import type { Planning } from "./planning";
import { refuseProvisioner } from "./provisioners";
import { removalOf, removalsOf } from "./removals";

export function declaringNode(graph: Graph, address: InstanceAddress): NodeOf<"resource"> | undefined {
  const node = graph.get(blockAddress(address));
  return node?.kind === "resource" ? node : undefined;
}

function deleteReason(
  { walk, prior }: Planning,
  record: StateRecord,
  modules: ReadonlySet<string>,
): string | undefined {
  const { address } = record;
  const node = declaringNode(walk.graph, address);
  if (record.deposed) return undefined;
  if (!node)
    return prior.previous.has(recordKey(record))
      ? "delete_because_no_move_target"
      : "delete_because_no_resource_config";
  if (!modules.has(modulePrefix(address.module))) return "delete_because_no_module";
  const kind = node.resource.repetition?.kind;
  if (kind === "count" && typeof address.key === "number") return "delete_because_count_index";
  return kind === "for_each" && typeof address.key === "string"
    ? "delete_because_each_key"
    : "delete_because_wrong_repetition";
}

/** The selected records that no instance of the configuration claims: old keys, blocks that are gone, deposed objects. */
export function unclaimedRecords({ walk, prior, visited, selection }: Planning): StateRecord[] {
  return [...prior.records].flatMap(([key, record]) => {
    if (visited.has(key)) return [];
    const node = declaringNode(walk.graph, record.address);
    return (
      node ? selection.hasNode(node) && selection.hasInstance(node, record.address) : selection.names(record.address)
    )
      ? [record]
      : [];
  });
}

/** Refreshes them, and in a normal plan deletes or forgets them. */
export async function planUnclaimed(planning: Planning, records: readonly StateRecord[]): Promise<void> {
  const { walk, prior, changes, options } = planning;
  const { configuration, runCommand } = walk.session.environment;
  const removals = removalsOf(configuration);
  const modules = new Set(
    configuration.modules.flatMap((module) => walk.instancesOf(module).map(({ prefix }) => prefix)),
  );
  await walk.session.each(records, async (record) => {
    const key = recordKey(record);
    if (record.address.mode === "data") return void prior.records.delete(key);
    const resource = declaringNode(walk.graph, record.address)?.resource;
    const removal = removalOf(removals, blockAddress(record.address));
    const connection = await walk.connection(record.provider);
    const isForgotten = removal?.destroy === false;
    const held = isForgotten
      ? await openRecord(walk.session, connection, record)
      : await prior.object(key, connection, resource);
    if (!held || options.mode !== "normal") return;
    if (resource?.preventDestroy && !record.deposed) refuseDestroy(resource, key);
    const [provisioner] = (resource ?? removal)?.provisioners ?? [];
    if (provisioner && !runCommand) refuseProvisioner(provisioner);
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
  const byBlock = groupBy(records, ({ address }) => blockAddress(address));
  if (options.excludes.length > 0) {
    const excluded = records.filter(({ address }) => !selection.names(address));
    const spared = reachable(
      excluded.flatMap(dependencies),
      (block) => byBlock.get(block)?.flatMap(dependencies) ?? [],
    );
    return records.filter(({ address }) => selection.names(address) && !spared.has(blockAddress(address)));
  }
  const targeted = new Set(
    records.filter(({ address }) => selection.names(address)).map(({ address }) => blockAddress(address)),
  );
  return records.filter(
    (record) => selection.names(record.address) || dependencies(record).some((block) => targeted.has(block)),
  );
}

export async function planDestroy({ walk, prior, changes }: Planning, records: readonly StateRecord[]): Promise<void> {
  const { configuration, runCommand } = walk.session.environment;
  const removals = removalsOf(configuration);
  const managed = records.filter(({ address }) => address.mode === "managed");
  await walk.session.each(managed, async (record) => {
    const resource = declaringNode(walk.graph, record.address)?.resource;
    const removal = removalOf(removals, blockAddress(record.address));
    if (resource?.preventDestroy && !record.deposed) refuseDestroy(resource, recordKey(record));
    const provisioner = (resource ?? removal)?.provisioners.find(({ when }) => when === "destroy");
    if (provisioner && !runCommand) refuseProvisioner(provisioner);
    const { value } = await openRecord(walk.session, await walk.connection(record.provider), record);
    changes.set(recordKey(record), prior.changeOf(record, removal?.destroy === false ? "forget" : "delete", value));
  });
}
