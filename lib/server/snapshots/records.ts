// A snapshot has one job in the queue for all its life. What the job does when it is due follows from the snapshot's status.
import type { NewSnapshot } from "@/lib/jobs/snapshots";
import type { Transaction } from "@/lib/server/database/client";
import type { Prisma, Snapshot } from "@/lib/server/database/generated/client";
import { enqueue } from "@/lib/server/queue/jobs";
import { settings } from "@/lib/server/settings";

const DAY_MS = 86_400_000;

type Given = Omit<NewSnapshot, "reason"> &
  Pick<Prisma.SnapshotUncheckedCreateInput, "reason" | "workspaceId" | "status" | "runId" | "askedBy">;

/** Its job is due at once, but waits for the workspace's apply to end. So it finds what a crash has left half made. */
export async function insertSnapshot(tx: Transaction, { key, ...given }: Given): Promise<Snapshot> {
  const address = key.replace(/ \(deposed object \w+\)$/, "");
  const snapshot = await tx.snapshot.create({ data: { ...given, address, wasDeposed: address !== key } });
  await enqueue(tx, { kind: "snapshot", lane: given.hostId, snapshotId: snapshot.id });
  return snapshot;
}

export async function putOff(tx: Transaction, snapshotId: string, dueAt: Date | null): Promise<void> {
  await tx.queuedJob.update({ where: { snapshotId }, data: { dueAt, leaseId: null, attempts: 0 } });
}

export async function markReady(tx: Transaction, id: string, bytes: number): Promise<void> {
  const expiresAt = new Date(Date.now() + settings().snapshotDays * DAY_MS);
  await tx.snapshot.update({ where: { id }, data: { status: "ready", bytes, expiresAt } });
  await putOff(tx, id, expiresAt);
}
