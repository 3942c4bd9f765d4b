// What a host's follower reads and writes.
import { isDeepStrictEqual } from "node:util";
import { groupBy } from "@/lib/collections/maps";
import type { Health } from "@/lib/providers/docker/health/health";
import { batches } from "@/lib/server/database/batches";
import { db, type Transaction } from "@/lib/server/database/client";
import { type Host, Prisma, type Workload } from "@/lib/server/database/generated/client";
import { enqueue } from "@/lib/server/queue/jobs";
import { type Lease, underLease } from "@/lib/server/queue/leases";
import { settings } from "@/lib/server/settings";
import { tellOfContainers, tellOfHost } from "./announce";
import { countChange } from "./change-count";
import { recordChange } from "./history";
import { advanceIncident, type Turn } from "./incidents";
import { judgeVersion } from "./verdict";

/** A restart by hand is no incident, and neither is one of the engine. */
const CONTAINER_PATIENCE_MS = 5000;
const HOST_PATIENCE_MS = 30_000;

/** `settlesInMs` is how long the problem lasts if nothing more happens. */
export type Look = Readonly<{ workload: Workload; health: Health; settlesInMs?: number }>;

/** Each host has one job, which never ends. Replacing it stops a follower that has the host's old address or keys. */
export async function followAnew(tx: Transaction, hostId: string): Promise<void> {
  await tx.queuedJob.deleteMany({ where: { hostId } });
  await tx.host.update({ where: { id: hostId }, data: { failure: null, engineVersion: null, disk: Prisma.DbNull } });
  await enqueue(tx, { kind: "follow", hostId, lane: hostId });
}

/** A workload whose host is not known is looked for on each that its workspace may use. What an apply holds is left out. */
const onHost = (hostId: string): Prisma.WorkloadWhereInput[] => [
  { OR: [{ hostId }, { hostId: null, workspace: { OR: [{ hostId }, { otherHosts: { some: { id: hostId } } }] } }] },
  { OR: [{ outdated: false }, { workspace: { applyingRunId: null } }] },
];

export const findWorkloads = (hostId: string, wanted: Prisma.WorkloadWhereInput): Promise<Workload[]> =>
  db().workload.findMany({ where: { AND: [...onHost(hostId), wanted] } });

type Update = Readonly<{ workload: Workload; news: Turn["news"] }>;

function nextOf({ workload: old, health: seen, settlesInMs }: Look, hostId: string, now: number): Update {
  const health = old.hidesPorts ? { ...seen, ports: [] } : seen;
  const { problem } = health;
  const timing = { now, patienceMs: CONTAINER_PATIENCE_MS, recoveryMs: settings().recoveryMs };
  const { incident, news, dueAt = Infinity } = advanceIncident(old.incident, !problem, timing);
  const due = Math.min(dueAt, now + (settlesInMs ?? Infinity));
  const since = problem === old.problem ? old.since : new Date(now);
  const changed = { hostId, outdated: false, unreadable: false, health, problem, since, incident };
  return { workload: { ...old, ...changed, dueAt: due < Infinity ? new Date(due) : null }, news };
}

/** False if an apply has begun or ended on the workload since it was read, so that the look no longer counts. */
async function storeWorkload(tx: Transaction, old: Workload, next: Workload): Promise<boolean> {
  const { workspaceId, key, dockerId, outdated } = old;
  const { hostId, health, problem, since, incident, dueAt } = next;
  const { count } = await tx.workload.updateMany({
    where: { workspaceId, key, dockerId, outdated, AND: onHost(hostId!) },
    data: {
      hostId,
      outdated: false,
      unreadable: false,
      health: health!,
      problem,
      since,
      incident: incident ?? Prisma.DbNull,
      dueAt,
    },
  });
  if (count === 0) return false;
  const hasRestarted =
    !outdated && !old.isService && old.duty === "serve" && old.health?.startedAt !== health?.startedAt;
  if (old.problem === problem && (problem || !hasRestarted)) return true;
  const { serial } = await tx.workspace.findUniqueOrThrow({ where: { id: workspaceId }, select: { serial: true } });
  await recordChange(tx, { workspaceId, key, serial, problem, was: old.problem });
  return true;
}

/** Writes only what has changed, and tells of the incidents that it opens and ends. */
export async function storeLooks(lease: Lease, looks: readonly Look[]): Promise<void> {
  const now = Date.now();
  const changes = looks
    .map((look) => ({ old: look.workload, ...nextOf(look, lease.hostId!, now) }))
    .filter(({ old, workload }) => !isDeepStrictEqual(old, workload));
  // A transaction for each workspace keeps a whole host's first listing from holding anyone up.
  for (const [workspaceId, all] of groupBy(changes, ({ old }) => old.workspaceId)) {
    for (const batch of batches(all)) {
      await underLease(lease, async (tx) => {
        const stored: Update[] = [];
        for (const change of batch) if (await storeWorkload(tx, change.old, change.workload)) stored.push(change);
        for (const kind of ["degraded", "recovered"] as const) {
          const workloads = stored.flatMap(({ workload, news }) => (news === kind ? workload : []));
          await tellOfContainers(tx, workspaceId, kind, workloads);
        }
        // What goes wrong during an apply is not the doing of the version before it.
        if (await tx.workspace.count({ where: { id: workspaceId, applyingRunId: null } }))
          await judgeVersion(tx, workspaceId);
        await countChange(tx, { id: workspaceId });
      });
    }
  }
}

/** What is stored of the workload is stale, until a look at it succeeds. */
export function storeUnreadable(lease: Lease, { workspaceId, key, dockerId }: Workload): Promise<void> {
  return underLease(lease, async (tx) => {
    await tx.workload.updateMany({ where: { workspaceId, key, dockerId }, data: { unreadable: true } });
    await countChange(tx, { id: workspaceId });
  });
}

/** A host that has never answered is being set up, and has no incident. Any other's began when it last answered. */
export function storeContact(
  lease: Lease,
  contact: Pick<Host, "engineVersion"> | Pick<Host, "failure">,
): Promise<void> {
  return underLease(lease, async (tx) => {
    const where = { id: lease.hostId! };
    const { seenAt, incident: open } = await tx.host.findUniqueOrThrow({ where });
    const isWell = "engineVersion" in contact;
    const timing = { now: Date.now(), patienceMs: HOST_PATIENCE_MS, recoveryMs: settings().recoveryMs };
    const begun = !isWell && seenAt ? { openedAt: seenAt.getTime(), isTold: false } : null;
    const { incident, news } = advanceIncident(open ?? begun, isWell || !seenAt, timing);
    const data = { ...contact, ...(isWell && { seenAt: new Date(), failure: null }) };
    const host = await tx.host.update({ where, data: { ...data, incident: incident ?? Prisma.DbNull } });
    if (news) await tellOfHost(tx, host);
  });
}
