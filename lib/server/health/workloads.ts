// Keeps a row for each container and Swarm service that a workspace's state has.
import { isDeepStrictEqual } from "node:util";
import type { RunHost } from "@/lib/jobs/hosts";
import type { NewRecord } from "@/lib/jobs/state";
import type { ChangeKind } from "@/lib/review/diff/kinds";
import type { ResourceView } from "@/lib/review/resources";
import type { Review } from "@/lib/review/review";
import { workloadFacts } from "@/lib/review/workloads";
import { batches } from "@/lib/server/database/batches";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { Prisma, Run } from "@/lib/server/database/generated/client";
import { usableBy } from "@/lib/server/hosts/connections";
import { logError } from "@/lib/server/log";
import { readFull, readRedacted } from "@/lib/server/storage/blobs";
import { decodeRecord } from "@/lib/state/encoding";
import { tellOfContainers } from "./announce";
import { countChange } from "./change-count";

const ID_PREFIXES = ["docker_container ", "docker_service "];
const DISTURBING: readonly ChangeKind[] = ["create", "update", "replace", "destroy"];

/** Until its apply has ended, what a run changes has no problem, and no follower looks at it. */
export async function holdWorkloads(tx: Transaction, { workspaceId, planHash }: Run): Promise<void> {
  if (!planHash || (await tx.workload.count({ where: { workspaceId } })) === 0) return;
  const [{ changes }] = await readRedacted<Review>([planHash], tx);
  const keys = changes.flatMap(({ kind, key, movedFrom }) => (DISTURBING.includes(kind) ? (movedFrom ?? key) : []));
  for (const batch of batches(keys))
    await tx.workload.updateMany({ where: { workspaceId, key: { in: batch } }, data: { outdated: true } });
}

/** Call it before the search index changes, as that has the names of what leaves the state. */
export async function updateWorkloads(
  tx: Transaction,
  workspaceId: string,
  records: readonly NewRecord[],
  hosts: readonly RunHost[],
): Promise<void> {
  const earlier = await tx.workload.findMany({ where: { workspaceId } });
  const wanted = records
    .filter(({ objectId }) => ID_PREFIXES.some((prefix) => objectId?.startsWith(prefix)))
    .map((one) => ({ ...one, record: decodeRecord(String(one.full)) }))
    .filter(({ record }) => !record.deposed);
  if (earlier.length + wanted.length === 0) return;

  const usable = (await tx.host.findMany({ where: usableBy(workspaceId), select: { id: true } })).map(({ id }) => id);
  const unclaimed = new Map(earlier.map((row) => [row.key, row]));
  // A record that has moved takes its row along, before another at its old address can.
  const data = wanted
    .sort((one, other) => +!one.movedFrom - +!other.movedFrom)
    .map(({ record, redacted, movedFrom }): Prisma.WorkloadCreateManyInput => {
      const facts = workloadFacts(record, redacted);
      const old = unclaimed.get(movedFrom ?? redacted.key);
      unclaimed.delete(movedFrom ?? redacted.key);
      const same = old?.dockerId === facts.dockerId ? old : undefined;
      const planned = hosts.find(({ id, providers }) => providers.includes(record.provider) && usable.includes(id));
      const hostId = planned?.id ?? (usable.length === 1 ? usable[0] : same?.hostId) ?? null;
      const isCurrent = same && isDeepStrictEqual(same, { ...same, ...facts, key: redacted.key, hostId });
      return {
        ...old,
        ...facts,
        workspaceId,
        key: redacted.key,
        hostId,
        runId: record.writtenBy ?? same?.runId ?? null,
        outdated: !isCurrent || same.outdated,
        unreadable: !!same?.unreadable,
        health: same?.health ?? undefined,
        incident: old?.incident ?? undefined,
      };
    });
  const ended = [...unclaimed.values()].filter(({ incident }) => incident?.isTold);
  await tellOfContainers(tx, workspaceId, "removed", ended);
  await tx.workload.deleteMany({ where: { workspaceId } });
  await tx.workload.createMany({ data });
}

/** A workspace that gets another host is looked for there. */
export async function moveWorkloads(tx: Transaction, workspaceId: string, hostId: string): Promise<void> {
  const onGuest = { host: { guests: { some: { id: workspaceId } } } };
  await tx.workload.updateMany({
    where: { workspaceId, OR: [{ hostId: null }, { NOT: onGuest }] },
    data: { hostId, outdated: true },
  });
}

/** The states of release 0.1.0 have no rows yet. SQL cannot make them, as records are encrypted. */
export async function fillWorkloads(): Promise<void> {
  const current = { untilSerial: null, OR: ID_PREFIXES.map((startsWith) => ({ objectId: { startsWith } })) };
  const lacking = { workloads: { none: {} }, resources: { some: current } };
  for (const { id } of await db().workspace.findMany({ where: lacking, select: { id: true } })) {
    await transaction(async (tx) => {
      const revisions = await tx.resourceRevision.findMany({ where: { ...current, workspaceId: id } });
      const hashes = revisions.map(({ recordHash }) => recordHash);
      const [full, views] = [await readFull(hashes, tx), await readRedacted<ResourceView>(hashes, tx)];
      const records = revisions.map(({ objectId }, index) => ({
        objectId: objectId!,
        full: full[index],
        redacted: views[index],
      }));
      await updateWorkloads(tx, id, records, []);
      await countChange(tx, { id });
    }).catch(logError);
  }
}
