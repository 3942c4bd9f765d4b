import type { StoredChanges } from "@/lib/jobs/policies";
import { db, type Transaction } from "@/lib/server/database/client";
import type { Run } from "@/lib/server/database/generated/client";
import { lending } from "@/lib/server/database/lending";
import { readFull } from "@/lib/server/storage/blobs";
import { seal, unseal } from "@/lib/server/storage/vault";

/** How many of a workspace's latest runs a new rule can be tried on. */
export const RUNS_KEPT = 10;

export async function keepChanges(tx: Transaction, { id: runId, workspaceId }: Run, packed: Uint8Array): Promise<void> {
  await lending((lend) => tx.keptChanges.createMany({ data: { runId, sealed: lend(seal(packed)) } }));
  const older = await tx.keptChanges.findMany({
    where: { run: { workspaceId } },
    select: { runId: true },
    orderBy: { run: { number: "desc" } },
    skip: RUNS_KEPT,
  });
  if (older.length > 0) await tx.keptChanges.deleteMany({ where: { OR: older } });
}

/** A run that waits always has its changes, in one of the three forms. */
export async function readChanges({ id: runId, externalHash }: Run): Promise<StoredChanges | undefined> {
  if (externalHash) return { maskedPlan: (await readFull([externalHash]))[0] };
  const kept = await db().keptChanges.findUnique({ where: { runId } });
  if (kept) return { packed: unseal(kept.sealed) };
  const plan = await db().fullPlan.findUnique({ where: { runId } });
  return plan ? { encodedPlan: unseal(plan.sealed) } : undefined;
}
