// What a change of outputs, or of sharing, does to the workspaces that read them.
import type { Transaction } from "@/lib/server/database/client";
import type { Run } from "@/lib/server/database/generated/client";
import { countChange } from "@/lib/server/health/change-count";
import { enqueue } from "@/lib/server/queue/jobs";
import { advance } from "@/lib/server/runs/status";
import { whyReadsAreStale } from "./reads";

/** Has a worker see whether the workspace needs planning again. A job that is at it already starts over. */
export async function queueReplan(tx: Transaction, readerId: string): Promise<void> {
  await tx.queuedJob.deleteMany({ where: { readerId } });
  await enqueue(tx, { kind: "replan", lane: readerId, readerId });
}

/** Why a run's plan no longer holds, if what it read has changed. Once that has made it stale, it is planned again. */
export async function noticeStaleReads(tx: Transaction, run: Run): Promise<string | undefined> {
  const note = await whyReadsAreStale(tx, run);
  if (!note) return undefined;
  await tx.outputRead.updateMany({ where: { runId: run.id }, data: { awaitsReplan: true } });
  await queueReplan(tx, run.workspaceId);
  return note;
}

/** Call it with any change to what the reader would get from the source. Its other plans are left as they are. */
export async function outdateReader(tx: Transaction, sourceId: string, readerId: string): Promise<void> {
  const open = await tx.run.findMany({
    where: { workspaceId: readerId, status: { in: ["planned", "applying"] }, reads: { some: { sourceId } } },
  });
  for (const run of open) {
    const note = await noticeStaleReads(tx, run);
    // An apply that has begun goes on, and one that has not is stopped by its worker.
    if (note && run.status === "planned") await advance(tx, run, "supersede", { note });
  }
  await queueReplan(tx, readerId);
  await countChange(tx, { id: readerId });
}

/** For a workspace that has just got a new state version. */
export async function outdateReaders(tx: Transaction, sourceId: string): Promise<void> {
  const shares = await tx.outputShare.findMany({ where: { sourceId } });
  if (shares.length === 0) return;
  const [now, before] = await tx.stateVersion.findMany({
    where: { workspaceId: sourceId },
    orderBy: { serial: "desc" },
    take: 2,
  });
  if (now.outputsHash !== before?.outputsHash)
    for (const { readerId } of shares) await outdateReader(tx, sourceId, readerId);
}
