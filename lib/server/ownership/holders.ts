import { append } from "@/lib/collections/maps";
import { batches } from "@/lib/server/database/batches";
import type { Transaction } from "@/lib/server/database/client";
import type { Host } from "@/lib/server/database/generated/client";
import { keyedHash } from "@/lib/server/storage/vault";

export type Holder = Readonly<{
  workspaceId: string;
  /** Null while the object is not in state. */
  address: string | null;
  isApplying: boolean;
  /** For what is held by name. */
  host?: Pick<Host, "id" | "engineId">;
}>;

/** An engine that has never answered could be any. */
const mayBeOneEngine = (one: Pick<Host, "id" | "engineId">, other: typeof one): boolean =>
  one.id === other.id || !one.engineId || !other.engineId || one.engineId === other.engineId;

/** The workspaces that hold each key on a host's engine, under whatever name that is registered. */
export async function findHolders(
  tx: Transaction,
  hostId: string,
  keys: readonly string[],
): Promise<Map<string, Holder[]>> {
  const hostFields = { select: { id: true, engineId: true } } as const;
  const workspace = { select: { applyingRunId: true } } as const;
  const here = await tx.host.findUniqueOrThrow({ where: { id: hostId }, ...hostFields });
  const holders = new Map<string, Holder[]>();
  for (const batch of batches([...new Set(keys)])) {
    // An id is the same on every node of a swarm, and on no other engine. A volume is held by its name.
    const records = await tx.resourceRevision.findMany({
      where: { objectId: { in: batch }, untilSerial: null },
      select: { objectId: true, key: true, workspaceId: true, workspace },
    });
    for (const { objectId, key: address, workspaceId, workspace } of records)
      append(holders, objectId!, { workspaceId, address, isApplying: !!workspace.applyingRunId });

    const byHash = new Map(batch.map((key) => [keyedHash(key), key]));
    const names = await tx.holding.findMany({
      where: { nameHash: { in: [...byHash.keys()] } },
      include: { host: hostFields, workspace },
    });
    for (const { nameHash, workspaceId, address, host, workspace } of names) {
      if (!mayBeOneEngine(here, host)) continue;
      append(holders, byHash.get(nameHash)!, { workspaceId, address, host, isApplying: !!workspace.applyingRunId });
    }
  }
  return holders;
}

/** Gives the key to the workspace unless another has it, and says who has it then. As the provider's `Register.claim`. */
export async function claim(
  tx: Transaction,
  { workspaceId, hostId }: Readonly<{ workspaceId: string; hostId: string }>,
  key: string,
  evicts: boolean,
): Promise<Holder[]> {
  const holders = (await findHolders(tx, hostId, [key])).get(key) ?? [];
  const others = holders.filter((holder) => holder.workspaceId !== workspaceId);
  if (others.some(({ isApplying }) => isApplying || !evicts)) return holders;
  const nameHash = keyedHash(key);
  for (const { workspaceId, host } of others) {
    // What is on an engine that has never answered may well be another object, and still there.
    if (host && (host.id === hostId || host.engineId))
      await tx.holding.deleteMany({ where: { nameHash, workspaceId, hostId: host.id } });
  }
  const row = { nameHash, hostId, workspaceId };
  await tx.holding.upsert({ where: { nameHash_hostId_workspaceId: row }, create: row, update: {} });
  return [{ workspaceId, address: null, isApplying: true }];
}
