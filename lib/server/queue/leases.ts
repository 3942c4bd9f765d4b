import { randomUUID } from "node:crypto";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { Prisma, Run, RunStatus } from "@/lib/server/database/generated/client";
import { advance } from "@/lib/server/runs/status";
import { settings } from "@/lib/server/settings";

/** So that one workspace, with a slow host or many uploads, cannot take all of a worker's slots. */
const PLANS_PER_WORKSPACE = 4;

/** `abandoned` is set when the worker that had the run before stopped renewing its lease. */
export type Lease = Readonly<{ run: Run; leaseId: string; abandoned: boolean }>;

export class LeaseLost extends Error {}

const expiry = (): Date => new Date(Date.now() + settings().leaseMs);

export const withoutWorker = (): Prisma.RunWhereInput => ({
  status: { in: ["queued", "planning", "applying", "stopping"] },
  OR: [{ leaseId: null }, { leaseExpiresAt: { lt: new Date() } }],
});

/** The ids of the runs that a worker may take now, oldest first. */
export async function claimableRuns(tx: Transaction = db(), id?: string): Promise<string[]> {
  const runs = await tx.run.findMany({
    where: { ...withoutWorker(), id },
    select: { id: true, status: true, workspaceId: true },
    orderBy: { updatedAt: "asc" },
  });
  if (runs.length === 0) return [];
  const planning = await tx.run.groupBy({ by: ["workspaceId"], where: { status: "planning" }, _count: true });
  const plans = new Map(planning.map(({ workspaceId, _count }) => [workspaceId, _count]));
  return runs.flatMap(({ id, status, workspaceId }) => {
    if (status !== "queued") return id;
    plans.set(workspaceId, (plans.get(workspaceId) ?? 0) + 1);
    return plans.get(workspaceId)! > PLANS_PER_WORKSPACE ? [] : id;
  });
}

/** Takes the run, by default the one that has waited longest, if it needs a worker and has none. */
export async function claimRun(runId?: string): Promise<Lease | undefined> {
  if (!runId && (await claimableRuns()).length === 0) return undefined;
  return transaction(async (tx) => {
    const [id] = await claimableRuns(tx, runId);
    if (!id) return undefined;
    const run = await tx.run.findUniqueOrThrow({ where: { id } });
    if (run.status === "queued") await advance(tx, run, "start");
    const [leaseId, abandoned] = [randomUUID(), run.leaseId !== null];
    const data = { leaseId, leaseExpiresAt: expiry(), takeovers: run.takeovers + Number(abandoned) };
    return { run: await tx.run.update({ where: { id }, data }), leaseId, abandoned };
  });
}

/** Renews the lease and does `work` in one transaction, or throws LeaseLost. A worker writes in no other way. */
export function underLease<Result>(
  { run, leaseId }: Lease,
  work: (tx: Transaction, run: Run) => Promise<Result>,
): Promise<Result> {
  return transaction(async (tx) => {
    const { count } = await tx.run.updateMany({ where: { id: run.id, leaseId }, data: { leaseExpiresAt: expiry() } });
    if (count === 0) throw new LeaseLost(`Another worker has taken over run ${run.id}.`);
    return work(tx, await tx.run.findUniqueOrThrow({ where: { id: run.id } }));
  });
}

export const renewLease = (lease: Lease): Promise<RunStatus> => underLease(lease, async (_tx, { status }) => status);

export const noLease = { leaseId: null, leaseExpiresAt: null, takeovers: 0 } as const;

/** Hands a plan back, for the next worker to make. */
export async function releaseLease(lease: Lease): Promise<void> {
  await underLease(lease, (tx, { id }) => tx.run.update({ where: { id }, data: noLease }));
}
