import { isOutage } from "@/lib/server/database/failures";
import { Refusal } from "@/lib/server/errors";
import { type Lease, LeaseLost, type RunLease, underLease } from "@/lib/server/queue/leases";
import { settings } from "@/lib/server/settings";
import { pause, repeat } from "./polling";

const HEARTBEAT_MS = 1000;

export type HeldLease<Held extends Lease = RunLease> = Readonly<{
  lease: Held;
  /** Set when someone cancels the apply. */
  canceled: AbortSignal;
  /** Set when someone keeps or undoes the release during its watch, with that Decision as its reason. */
  decided: AbortSignal;
  /** Set when the job is no longer this worker's, or soon may not be. Nothing more may be done for it outside. */
  lost: AbortSignal;
  /** Rides out an outage of the database for as long as the lease lasts. */
  persist<Result>(write: () => Promise<Result>): Promise<Result>;
}>;

/** Keeps renewing a lease while `work` runs. */
export async function holding(lease: Lease, work: (held: HeldLease<Lease>) => Promise<void>): Promise<void> {
  const [canceled, decided, lost, over] = Array.from({ length: 4 }, () => new AbortController());
  const { leaseMs } = settings();
  const expire = (): void =>
    lost.abort(new Refusal("unavailable", `Its worker could not write to the database for ${leaseMs / 1000} s.`));
  let expiry = setTimeout(expire, leaseMs);

  async function heartbeat(): Promise<void> {
    const askedAt = performance.now();
    try {
      const run = await underLease(lease, async (_tx, run) => run);
      clearTimeout(expiry);
      expiry = setTimeout(expire, leaseMs - (performance.now() - askedAt));
      if (run?.status === "stopping") canceled.abort();
      if (run?.progress?.decided) decided.abort(run.progress.decided.decision);
    } catch (error) {
      if (!(error instanceof LeaseLost)) throw error;
      lost.abort(error);
    }
  }
  async function persist<Result>(write: () => Promise<Result>): Promise<Result> {
    try {
      return await write();
    } catch (error) {
      if (!isOutage(error) || lost.signal.aborted) throw error;
      await pause(HEARTBEAT_MS, lost.signal);
      return persist(write);
    }
  }

  const beating = pause(HEARTBEAT_MS, over.signal).then(() => repeat(HEARTBEAT_MS, heartbeat, over.signal));
  try {
    await work({ lease, canceled: canceled.signal, decided: decided.signal, lost: lost.signal, persist });
  } finally {
    over.abort();
    await beating;
    clearTimeout(expiry);
  }
}
