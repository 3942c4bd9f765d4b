import { randomUUID } from "node:crypto";
import { db, type Transaction, transaction } from "@/lib/server/database/client";
import type { Prisma, Run, RunStatus } from "@/lib/server/database/generated/client";
import { advance } from "./status";

export const LEASE_MS = 20_000;

/** `abandoned` is set when the worker that had the run before stopped renewing its lease. */
export type Lease = Readonly<{ run: Run; leaseId: string; abandoned: boolean }>;

export class LeaseLost extends Error {}

const expiry = (): Date => new Date(Date.now() + LEASE_MS);

const claimable = (): Prisma.RunWhereInput => ({
  status: { in: ["queued", "planning", "applying", "stopping"] },
  OR: [{ leaseId: null }, { leaseExpiresAt: { lt: new Date() } }],
});

/** The runs table is the queue: this takes the oldest run that needs a worker and has none. */
export async function claimRun(): Promise<Lease | undefined> {
  const run = await db().run.findFirst({ where: claimable(), orderBy: { updatedAt: "asc" } });
  if (!run) return undefined;
  const leaseId = randomUUID();
  return transaction(async (tx) => {
    const { count } = await tx.run.updateMany({
      where: { ...claimable(), id: run.id, status: run.status },
      data: { leaseId, leaseExpiresAt: expiry() },
    });
    if (count === 0) return undefined;
    if (run.status === "queued") await advance(tx, run, "start");
    return { run: await tx.run.findUniqueOrThrow({ where: { id: run.id } }), leaseId, abandoned: run.leaseId !== null };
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

export const noLease = { leaseId: null, leaseExpiresAt: null } as const;
