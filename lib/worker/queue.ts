import { db } from "@/lib/server/database/client";
import { connection } from "@/lib/server/database/postgres";
import { log, logError } from "@/lib/server/log";
import { offerRun } from "@/lib/server/queue/jobs";
import { claimableRuns, claimRun } from "@/lib/server/queue/leases";
import { settings } from "@/lib/server/settings";
import { repeat, serve, type Work } from "./polling";
import { workOn } from "./runs";

const SWEEP_MS = 1000;

/** Finds the runs that no job stands for: a dead worker's, or one that had to wait for its workspace's other plans. */
async function offerClaimableRuns(): Promise<void> {
  for (const id of await claimableRuns()) await offerRun(db(), id);
}

async function takeFromPostgres(url: string, concurrency: number, shutdown: AbortSignal): Promise<void> {
  const [{ Logger, run }, { default: pg }] = await Promise.all([import("graphile-worker"), import("pg")]);
  const pgPool = new pg.Pool({ ...connection(url), max: 4 })
    .on("error", logError)
    .on("connect", (client) => client.on("error", logError));
  try {
    const runner = await run({
      pgPool,
      concurrency,
      noHandleSignals: true,
      parsedCronItems: [],
      logger: new Logger(() => (level, message) => log()[level === "error" ? "error" : "debug"](message)),
      taskList: {
        async run(id) {
          const lease = await claimRun(id as string).catch(logError);
          if (lease) await workOn(lease, shutdown).catch(logError);
        },
      },
      // A slot ends if the database is away as its job finishes. Left alone, it would take the others with it.
      preset: {
        plugins: [
          {
            name: "ReplaceSlots",
            worker: { middleware: { poolWorkerPrematureExit: (_next, event) => event.replaceWithNewWorker() } },
          },
        ],
      },
    });
    const stop = (): void => void runner.stop().catch(logError);
    if (shutdown.aborted) stop();
    shutdown.addEventListener("abort", stop);
    await runner.promise.finally(() => shutdown.removeEventListener("abort", stop));
  } finally {
    await pgPool.end();
  }
}

/** Works on runs until `shutdown` is set, and then until those in hand are put down. */
export async function serveRuns(shutdown: AbortSignal): Promise<void> {
  const { databaseUrl, workerRuns } = settings();
  if (databaseUrl) {
    await Promise.all([
      repeat(SWEEP_MS, () => takeFromPostgres(databaseUrl, workerRuns, shutdown), shutdown),
      repeat(SWEEP_MS, offerClaimableRuns, shutdown),
    ]);
    return;
  }
  const takeRun = async (): Promise<Work | undefined> => {
    const lease = await claimRun();
    return lease && (() => workOn(lease, shutdown));
  };
  await serve(workerRuns, takeRun, shutdown);
}
