import type { FromHost } from "@/lib/jobs/hosts";
import type { Evaluator, Job } from "@/lib/jobs/job";
import type { SnapshotRecorder } from "@/lib/jobs/snapshots";
import type { DiagnosticView } from "@/lib/review/location";
import { db, type Transaction } from "@/lib/server/database/client";
import type { Run, Snapshot } from "@/lib/server/database/generated/client";
import { toRefusal } from "@/lib/server/errors";
import { readEndpoint } from "@/lib/server/hosts/connections";
import { log } from "@/lib/server/log";
import { type Lease, releaseLease, underLease } from "@/lib/server/queue/leases";
import { settings } from "@/lib/server/settings";
import { insertSnapshot, markReady, putOff } from "@/lib/server/snapshots/records";
import { restoresOf, whyNotRestorable } from "@/lib/server/snapshots/restores";
import { findVolume } from "@/lib/server/snapshots/volumes";
import { inChild } from "./child";
import type { HeldLease } from "./held-lease";

const RETRY_MS = 3_600_000;

export const recorderFor = ({ lease, persist }: HeldLease): SnapshotRecorder => ({
  async beginSnapshot(snapshot) {
    const insert = (tx: Transaction, { id: runId, workspaceId, progress }: Run): Promise<Snapshot> => {
      // What an undo erases holds the failed release's data, which is that of no version.
      const reason = progress?.stage === "undo" ? "undone" : snapshot.reason;
      return insertSnapshot(tx, { ...snapshot, workspaceId, runId, reason, status: "taking" });
    };
    return (await persist(() => underLease(lease, insert))).id;
  },
  finishSnapshot: (id, bytes) => persist(() => underLease(lease, (tx) => markReady(tx, id, bytes))),
});

/** An error for each snapshot that a run is to restore and cannot. */
export async function refusedRestores(
  evaluator: Evaluator,
  job: Job,
  { operation }: Run,
  encoded: Buffer,
): Promise<DiagnosticView[]> {
  const restores = restoresOf(operation);
  if (restores.length === 0) return [];
  const detail = await whyNotRestorable(job.workspaceId, restores);
  if (detail) return [{ severity: "error", summary: "The snapshot cannot be restored", detail }];
  return evaluator.checkRestores(job, encoded, restores);
}

const asFailure = (error: unknown): FromHost<never> => ({ failure: toRefusal(error).message });

async function fail(lease: Lease, failure: string): Promise<void> {
  await underLease(lease, async (tx) => {
    await tx.snapshot.update({ where: { id: lease.snapshotId! }, data: { status: "failed", failure } });
    await putOff(tx, lease.snapshotId!, null);
  });
}

async function take(lease: Lease, { id, workspaceId, hostId, address }: Snapshot, kill: AbortSignal): Promise<void> {
  async function copy(): Promise<FromHost<number>> {
    const volume = await findVolume(await db().workspace.findUniqueOrThrow({ where: { id: workspaceId } }), address);
    if (volume.hostId !== hostId) return { failure: "The volume has moved to another host." };
    const endpoint = await readEndpoint(hostId);
    const limit = { minutes: settings().limits.applyMinutes, setting: "PLANDOCK_MAX_APPLY_MINUTES" };
    return inChild({ ...limit, kill }, (evaluator) => evaluator.snapshot(endpoint, volume.name, id));
  }
  // It may have waited for an apply, and holds the data of now.
  await underLease(lease, (tx) => tx.snapshot.update({ where: { id }, data: { createdAt: new Date() } }));
  const answer = await copy().catch((error: unknown) => (kill.aborted ? undefined : asFailure(error)));
  if (!answer) return releaseLease(lease);
  await ("failure" in answer
    ? fail(lease, answer.failure)
    : underLease(lease, (tx) => markReady(tx, id, answer.found)));
}

const tryLater = (lease: Lease): Promise<void> =>
  underLease(lease, (tx) => putOff(tx, lease.snapshotId!, new Date(Date.now() + RETRY_MS)));

async function discard(lease: Lease, { id, workspaceId, hostId }: Snapshot, kill: AbortSignal): Promise<void> {
  // An apply that began since this job was claimed may be restoring it. One that begins later finds it expired.
  const isFree = await underLease(lease, async (tx) => {
    if ((await tx.workspace.findUniqueOrThrow({ where: { id: workspaceId } })).applyingRunId) return false;
    await tx.snapshot.updateMany({ where: { id, status: "ready" }, data: { status: "expired" } });
    await tx.snapshot.updateMany({ where: { id, status: "taking" }, data: { status: "abandoned" } });
    return true;
  });
  if (!isFree) return releaseLease(lease);
  const endpoint = await readEndpoint(hostId);
  const answer = await inChild({ minutes: 5, kill }, (evaluator) => evaluator.discardSnapshot(endpoint, id)).catch(
    (error: unknown) => (kill.aborted ? undefined : asFailure(error)),
  );
  if (!answer) return releaseLease(lease);
  if (!("failure" in answer))
    return underLease(lease, async (tx) => void (await tx.queuedJob.delete({ where: { id: lease.id } })));
  log().warn({ snapshot: id, reason: answer.failure }, "Could not remove a snapshot, and will try again");
  await tryLater(lease);
}

const snapshotOf = ({ snapshotId }: Lease): Promise<Snapshot> =>
  db().snapshot.findUniqueOrThrow({ where: { id: snapshotId! } });

/** Takes a snapshot that a person has asked for. Any other is due because it has expired, is deleted, or was never finished. */
export async function tendSnapshot({ lease, lost }: HeldLease<Lease>, shutdown: AbortSignal): Promise<void> {
  const snapshot = await snapshotOf(lease);
  await (snapshot.status === "queued" ? take : discard)(lease, snapshot, AbortSignal.any([lost, shutdown]));
}

/** The job stays, as the host may still have part of the snapshot. */
export async function giveUpSnapshot(lease: Lease): Promise<void> {
  const { status } = await snapshotOf(lease);
  await (status === "queued" ? fail(lease, "No worker could finish it. The server's log says why.") : tryLater(lease));
}
