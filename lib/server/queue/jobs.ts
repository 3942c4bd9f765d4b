import type { Transaction } from "@/lib/server/database/client";
import type { Prisma, Run } from "@/lib/server/database/generated/client";
import { settings } from "@/lib/server/settings";

/**
 * Adds a job to the queue, and returns its id. On PostgreSQL graphile-worker tells a worker of it once `tx` commits.
 * The lease decides who may work on a job, so a message that is lost or comes twice does no harm.
 */
export async function enqueue(tx: Transaction, data: Prisma.QueuedJobUncheckedCreateInput): Promise<string> {
  const { id, dueAt } = await tx.queuedJob.create({ data });
  if (settings().databaseUrl && !dueAt)
    await tx.$executeRaw`SELECT graphile_worker.add_job('run', to_json(${id}::text), max_attempts := 1)`;
  return id;
}

/** The lane of a job that may wait on any host of a workspace. A silent second host so delays no user of only the first. */
export async function hostLane(tx: Transaction, id: string): Promise<string> {
  const { hostId, otherHosts } = await tx.workspace.findUniqueOrThrow({ where: { id }, include: { otherHosts: true } });
  return [...new Set([hostId ?? [], ...otherHosts.map((host) => host.id)].flat())].sort().join();
}

/** A run has one job for its plan, and later another for its apply. `advance` removes each when its part is over. */
export const enqueueRun = async (tx: Transaction, { id, workspaceId }: Run): Promise<string> =>
  enqueue(tx, { kind: "run", runId: id, lane: await hostLane(tx, workspaceId) });
