import { randomUUID } from "node:crypto";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { Prisma, QueuedJob, Run } from "@/lib/server/database/generated/client";
import { advance } from "@/lib/server/runs/status";
import { settings } from "@/lib/server/settings";

/** So that one workspace, with many uploads, cannot take all of a worker's slots. */
const PLANS_PER_WORKSPACE = 4;

const BEING_COPIED: Prisma.SnapshotWhereInput = { status: "queued", job: { leaseId: { not: null } } };

/** A job, as it was when this worker claimed it. */
export type Lease = Readonly<QueuedJob & { run: Run | null }>;
export type RunLease = Lease & Readonly<{ run: Run }>;
export type JobFilter = Prisma.QueuedJobWhereInput;

export class LeaseLost extends Error {}

const unclaimed = (): JobFilter => ({ leaseId: null, OR: [{ dueAt: null }, { dueAt: { lte: new Date() } }] });

async function nextJob(tx: Transaction, wanted: JobFilter): Promise<Lease | null> {
  const plans = await tx.run.groupBy({ by: ["workspaceId"], where: { status: "planning" }, _count: true });
  const busy = plans.filter(({ _count }) => _count >= PLANS_PER_WORKSPACE).map(({ workspaceId }) => workspaceId);
  const ready: JobFilter[] = [
    { runId: null, driftCheckId: null, snapshotId: null, readerId: null },
    { run: { status: "queued", workspaceId: { notIn: busy } } },
    { run: { status: "planning" } },
    // An apply would change or erase a volume that is being copied.
    { run: { status: { in: ["applying", "stopping"] }, workspace: { snapshots: { none: BEING_COPIED } } } },
    { driftCheck: { workspace: { applyingRunId: null, archived: false, serial: { gt: 0 } } } },
    { snapshot: { workspace: { applyingRunId: null } } },
    // What a reader needs is known only once its own plans and its apply are over.
    { reader: { applyingRunId: null, runs: { none: { planOnly: false, status: { in: ["queued", "planning"] } } } } },
  ];
  const where = { AND: [wanted, unclaimed(), { OR: ready }] };
  return tx.queuedJob.findFirst({ where, include: { run: true }, orderBy: { createdAt: "asc" } });
}

/** Takes the oldest of the wanted jobs that is ready and has no worker. */
export async function claimJob(wanted: JobFilter): Promise<Lease | undefined> {
  // Most looks find nothing, and need neither the long query nor the write lock.
  if (!(await db().queuedJob.findFirst({ where: unclaimed(), select: { id: true } }))) return undefined;
  if (!(await nextJob(db(), wanted))) return undefined;
  return transaction(async (tx) => {
    const job = await nextJob(tx, wanted);
    if (!job) return undefined;
    if (job.run?.status === "queued") await advance(tx, job.run, "start");
    const data = { leaseId: randomUUID(), attempts: job.attempts + 1 };
    return tx.queuedJob.update({ where: { id: job.id }, data, include: { run: true } });
  });
}

/** Renews the lease and does `work` in one transaction, or throws LeaseLost. A worker writes results in no other way. */
export function underLease<Held extends Lease, Result>(
  { id, leaseId, runId }: Held,
  work: (tx: Transaction, run: Held["run"]) => Promise<Result>,
): Promise<Result> {
  return transaction(async (tx) => {
    const { count } = await tx.queuedJob.updateMany({ where: { id, leaseId }, data: { renewals: { increment: 1 } } });
    if (count === 0) throw new LeaseLost(`Job ${id} has been withdrawn, or another worker has taken it over.`);
    return work(tx, runId ? await tx.run.findUniqueOrThrow({ where: { id: runId } }) : null);
  });
}

/** Hands a job back, as if this worker had never claimed it. */
export async function releaseLease(lease: Lease): Promise<void> {
  const data = { leaseId: null, attempts: lease.attempts - 1 };
  await underLease(lease, (tx) => tx.queuedJob.update({ where: { id: lease.id }, data }));
}

/**
 * Returns a function to call again and again, which ends each lease that it has seen go unrenewed for a lease's length.
 * It counts on this process's monotonic clock, so no step of a wall clock, here or on another machine, has any effect.
 */
export function leaseWatcher(): () => Promise<void> {
  let firstSeen = new Map<string, number>();
  return async () => {
    const select = { id: true, leaseId: true, renewals: true };
    const leases = await db().queuedJob.findMany({ where: { leaseId: { not: null } }, select });
    const now = performance.now();
    firstSeen = new Map(leases.map((lease) => JSON.stringify(lease)).map((key) => [key, firstSeen.get(key) ?? now]));
    const lapsed = leases.filter((lease) => now - firstSeen.get(JSON.stringify(lease))! > settings().leaseMs);
    for (const where of lapsed) await transaction((tx) => tx.queuedJob.updateMany({ where, data: { leaseId: null } }));
  };
}
