import { groupBy } from "@/lib/collections/maps";
import type { RunHost } from "@/lib/jobs/hosts";
import { heldNames } from "@/lib/review/held-names";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { Holding, Host } from "@/lib/server/database/generated/client";
import { usableBy } from "@/lib/server/hosts/connections";
import { readFull } from "@/lib/server/storage/blobs";
import { keyedHash } from "@/lib/server/storage/vault";
import { decodeRecord } from "@/lib/state/encoding";
import { recordKey } from "@/lib/state/state";
import { findHolders } from "./holders";

/** The setting that says that the states of release 0.1.0 have their holdings. */
const FILLED = "holdings-filled";

/** The address of a holding that no state has and no apply ends. */
const LASTING = "";

type Wanted = Holding & Readonly<{ key: string; isExclusive: boolean }>;

/** A record is on its provider's host. If the run does not say which that is, it stays where it was, or may be on any. */
async function holdingsOf(
  tx: Transaction,
  workspaceId: string,
  records: readonly string[],
  hosts: readonly RunHost[],
): Promise<Wanted[]> {
  const earlier = groupBy(await tx.holding.findMany({ where: { workspaceId } }), ({ nameHash }) => nameHash);
  const usable = (await tx.host.findMany({ where: usableBy(workspaceId), select: { id: true } })).map(({ id }) => id);
  const all = records.map(decodeRecord).flatMap((record) =>
    heldNames(record).flatMap((name) => {
      const nameHash = keyedHash(name.key);
      const planned = hosts.find(({ providers }) => providers.includes(record.provider));
      const hostIds = planned ? [planned.id] : (earlier.get(nameHash)?.map(({ hostId }) => hostId) ?? usable);
      return hostIds.map((hostId) => ({ ...name, nameHash, hostId, workspaceId, address: recordKey(record) }));
    }),
  );
  return [...new Map(all.map((one) => [one.nameHash + one.hostId, one])).values()];
}

const rowOf = ({ key, isExclusive, ...row }: Wanted): Holding => row;

/** Makes a workspace's holdings those of its new state, whose `records` are encoded. Its claims stay. */
export async function updateHoldings(
  tx: Transaction,
  workspaceId: string,
  records: readonly string[],
  hosts: readonly RunHost[],
): Promise<void> {
  const kept: Wanted[] = [];
  for (const [hostId, wanted] of groupBy(await holdingsOf(tx, workspaceId, records, hosts), (one) => one.hostId)) {
    const exclusive = wanted.flatMap(({ key, isExclusive }) => (isExclusive ? key : []));
    const holders = await findHolders(tx, hostId, exclusive);
    // A record alone wins nothing back that another workspace has since claimed.
    kept.push(...wanted.filter(({ key }) => holders.get(key)?.some((one) => one.workspaceId === workspaceId) ?? true));
  }
  const held = new Set(kept.map(({ nameHash, hostId }) => nameHash + hostId));
  const claims = await tx.holding.findMany({ where: { workspaceId, OR: [{ address: null }, { address: LASTING }] } });
  await tx.holding.deleteMany({ where: { workspaceId } });
  await tx.holding.createMany({
    data: [...kept.map(rowOf), ...claims.filter(({ nameHash, hostId }) => !held.has(nameHash + hostId))],
  });
}

/** As the provider's `Register.share`. */
export async function share(
  tx: Transaction,
  holder: Pick<Holding, "workspaceId" | "hostId">,
  key: string,
  lasts: boolean,
): Promise<void> {
  const row = { ...holder, nameHash: keyedHash(key) };
  const create = { ...row, address: lasts ? LASTING : null };
  await tx.holding.upsert({ where: { nameHash_hostId_workspaceId: row }, create, update: {} });
}

/** Once no call of the workspace's can still take effect, all that it made is in state. */
export async function dropClaims(tx: Transaction, workspaceId: string): Promise<void> {
  await tx.holding.deleteMany({ where: { workspaceId, address: null } });
}

/** What is held on a host that is being removed stays held, if another host leads to the same engine. */
export async function passHoldingsOn(tx: Transaction, { id, engineId }: Host): Promise<void> {
  const heir = engineId && (await tx.host.findFirst({ where: { engineId, id: { not: id } } }));
  if (!heir) return;
  for (const { nameHash, workspaceId, address } of await tx.holding.findMany({ where: { hostId: id } })) {
    const row = { nameHash, hostId: heir.id, workspaceId };
    await tx.holding.upsert({ where: { nameHash_hostId_workspaceId: row }, create: { ...row, address }, update: {} });
  }
}

/** SQL cannot do this part of the upgrade, as records are encrypted. Workspaces that shared a volume both keep it. */
export async function fillHoldings(): Promise<void> {
  const isFilled = (tx: Transaction): Promise<unknown> => tx.setting.findUnique({ where: { name: FILLED } });
  if (await isFilled(db())) return;
  const rows: Holding[] = [];
  for (const { id: workspaceId } of await db().workspace.findMany({ select: { id: true } })) {
    const current = await db().resourceRevision.findMany({
      where: { workspaceId, untilSerial: null, key: { contains: "docker_" } },
      select: { recordHash: true },
    });
    const records = (await readFull(current.map(({ recordHash }) => recordHash))).map(String);
    rows.push(...(await holdingsOf(db(), workspaceId, records, [])).map(rowOf));
  }
  await transaction(async (tx) => {
    if (await isFilled(tx)) return;
    await tx.holding.createMany({ data: rows });
    await tx.setting.create({ data: { name: FILLED, value: "" } });
  });
}
