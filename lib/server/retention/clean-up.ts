import { setTimeout as sleep } from "node:timers/promises";
import { sizeText } from "@/lib/review/size-text";
import { plandock } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { giveSpaceBack } from "@/lib/server/database/space";
import { type Lease, releaseLease, underLease } from "@/lib/server/queue/leases";
import { collectBlobs, collectLogs } from "./collect";
import { prune } from "./prune";
import { DAY_MS, HOUR_MS, readRetention, recordCleanUp } from "./settings";
import type { Step } from "./steps";

/** Longer than another process takes to ask for the write lock again. */
const REST_MS = 10;

async function work(lease: Lease, shutdown: AbortSignal): Promise<void> {
  const step: Step = async (write) => {
    await sleep(REST_MS, undefined, { signal: shutdown });
    return underLease(lease, write);
  };
  const { isOn, runDays, blobHours } = await readRetention();
  if (isOn) {
    const runs = await prune(new Date(Date.now() - runDays * DAY_MS), step);
    const blobs = await collectBlobs(new Date(Date.now() - blobHours * HOUR_MS), step);
    const bytes = { ...blobs, freedBytes: blobs.freedBytes + (await collectLogs(step)) };
    await step(async (tx) => {
      await recordCleanUp(tx, { at: new Date().toISOString(), runs, ...bytes });
      if (runs + bytes.freedBytes > 0)
        await audit(
          tx,
          { actor: plandock },
          "retention.clean-up",
          `runs pruned: ${runs}, deleted: ${sizeText(bytes.freedBytes)}`,
        );
    });
    await giveSpaceBack(shutdown);
  }
  await underLease(lease, (tx) => tx.queuedJob.delete({ where: { id: lease.id } }));
}

/** The `retention` job. Each of its writes is whole, so one that is cut off is simply done again. */
export async function cleanUp(lease: Lease, shutdown: AbortSignal): Promise<void> {
  try {
    await work(lease, shutdown);
  } catch (error) {
    if (!shutdown.aborted) throw error;
    await releaseLease(lease);
  }
}
