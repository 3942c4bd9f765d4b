import pLimit from "p-limit";
import type { JobKind } from "@/lib/server/database/generated/client";
import { connection } from "@/lib/server/database/postgres";
import { log, logError } from "@/lib/server/log";
import { claimJob, type JobFilter, type Lease, LeaseLost, leaseWatcher, underLease } from "@/lib/server/queue/leases";
import { settings } from "@/lib/server/settings";
import { type HeldLease, holding } from "./held-lease";
import { repeat } from "./polling";

const POLL_MS = 100;
const SWEEP_MS = 1000;

type Handler = {
  /** How many such jobs a worker has in hand at once, and how many of those may share a lane. */
  slots: number;
  perLane(): number | Promise<number>;
  /** If this throws, the lease runs out as if the worker had died, and the job is claimed again. */
  work(held: HeldLease<Lease>, shutdown: AbortSignal): Promise<void>;
  /** The claim after this many calls `giveUp`, or without that drops the job. */
  attempts: number;
  giveUp?(lease: Lease): Promise<void>;
};
export type Handlers = Readonly<Record<JobKind, Handler>>;

async function perform({ work, attempts, giveUp }: Handler, lease: Lease, shutdown: AbortSignal): Promise<void> {
  if (lease.attempts <= attempts) return holding(lease, (held) => work(held, shutdown));
  log().warn({ kind: lease.kind, run: lease.runId ?? undefined }, "Gave up on a job");
  await (giveUp?.(lease) ?? underLease(lease, (tx) => tx.queuedJob.delete({ where: { id: lease.id } })));
}

async function listenToPostgres(url: string, take: (id: string) => Promise<void>, until: AbortSignal): Promise<void> {
  const [{ Logger, run }, { default: pg }] = await Promise.all([import("graphile-worker"), import("pg")]);
  const pgPool = new pg.Pool({ ...connection(url), max: 4 })
    .on("error", logError)
    .on("connect", (client) => client.on("error", logError));
  try {
    const runner = await run({
      pgPool,
      noHandleSignals: true,
      parsedCronItems: [],
      // Without a batch, nothing awaits the write that completes a job, and its failure would end the process.
      preset: { worker: { completeJobBatchDelay: 0 } },
      logger: new Logger(() => (level, message) => log()[level === "error" ? "error" : "debug"](message)),
      taskList: { run: (id) => take(id as string).catch(logError) },
    });
    const stop = (): void => void runner.stop().catch(logError);
    if (until.aborted) stop();
    until.addEventListener("abort", stop);
    await runner.promise.finally(() => until.removeEventListener("abort", stop));
  } finally {
    await pgPool.end();
  }
}

/** Works on jobs until `shutdown` is set, and then until those in hand are put down. */
export async function serveJobs(handlers: Handlers, shutdown: AbortSignal): Promise<void> {
  const inHand = new Map<Lease, Promise<void>>();
  const inTurn = pLimit(1);

  async function roomFor(kind: JobKind): Promise<JobFilter[]> {
    const lanes = [...inHand.keys()].filter((job) => job.kind === kind).map(({ lane }) => lane);
    const perLane = lanes.length && (await handlers[kind].perLane());
    const full = lanes.filter((lane) => lanes.filter((other) => other === lane).length >= perLane);
    return lanes.length < handlers[kind].slots ? [{ kind, lane: { notIn: full } }] : [];
  }
  async function claimWhileRoom(id?: string): Promise<void> {
    while (!shutdown.aborted) {
      const room = await Promise.all((Object.keys(handlers) as JobKind[]).map(roomFor));
      const lease = await claimJob({ id, OR: room.flat() });
      if (!lease) return;
      const done = perform(handlers[lease.kind], lease, shutdown)
        .catch((error: unknown) => (error instanceof LeaseLost ? log().info(error.message) : logError(error)))
        .finally(() => (inHand.delete(lease), look()));
      inHand.set(lease, done);
    }
  }
  const take = (id?: string): Promise<void> => inTurn(claimWhileRoom, id);
  const look = (): void => void take().catch(logError);

  // The `serve` that forked this process says when there may be work.
  process.on("message", look);
  const { databaseUrl } = settings();
  await Promise.all([
    repeat(SWEEP_MS, leaseWatcher(), shutdown),
    // On PostgreSQL this finds only the jobs that had to wait: for their time, for room, or for a lease to run out.
    repeat(databaseUrl ? SWEEP_MS : POLL_MS, take, shutdown),
    databaseUrl && repeat(SWEEP_MS, () => listenToPostgres(databaseUrl, take, shutdown), shutdown),
  ]);
  process.off("message", look);
  await inTurn(() => Promise.all(inHand.values()));
}
