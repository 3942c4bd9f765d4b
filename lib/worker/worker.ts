import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { db } from "@/lib/server/database/client";
import { giveUpDriftCheck } from "@/lib/server/drift/checks";
import { forgetUnusedKeys } from "@/lib/server/git/connections";
import { fillWorkloads } from "@/lib/server/health/workloads";
import { log, logError } from "@/lib/server/log";
import { replanReader } from "@/lib/server/outputs/replan";
import { sweepPolicyChecks } from "@/lib/server/policies/checks";
import { giveUp } from "@/lib/server/queue/give-up";
import { answerQuestion } from "@/lib/server/queue/questions";
import { announceWorker, PRESENCE_MS, retireWorker } from "@/lib/server/queue/workers";
import { cleanUp } from "@/lib/server/retention/clean-up";
import { queueDueCleanUp } from "@/lib/server/retention/settings";
import { settings } from "@/lib/server/settings";
import { answers } from "./answers";
import { deliver, RETRY_SECONDS } from "./deliveries";
import { checkDrift } from "./drift";
import { followForge } from "./forges/follow";
import { followRepository } from "./git/follow";
import { removeAbandonedFolders } from "./git/program";
import { followHost } from "./health/follow";
import { checkPolicies } from "./policies";
import { pause, repeat } from "./polling";
import { keepSpareProcess } from "./processes";
import { type Handlers, serveJobs } from "./queue";
import { workOn } from "./runs";
import { giveUpSnapshot, tendSnapshot } from "./snapshots";
import { checkForUpdates, keepCheckingForUpdates } from "./updates/check";
import { remakeCurrentVersions, remakeOldRuns } from "./upgrade";

/** A restored backup can bring runs of an earlier release at any time. */
const OLD_RUNS_MS = 60_000;
const POLICIES_MS = 60_000;
const TIDY_MS = 15 * 60_000;

/** Where there are several hosts, the runs of one leave a quarter of the slots to the others. */
const runsPerLane = async (): Promise<number> =>
  Math.floor(settings().workerRuns * ((await db().host.count()) > 1 ? 0.75 : 1));

export const jobHandlers = (runSlots: number): Handlers => ({
  run: { slots: runSlots, perLane: runsPerLane, attempts: 4, work: workOn, giveUp },
  question: { slots: 16, perLane: () => 2, attempts: 1, work: ({ lease }) => answerQuestion(lease, answers) },
  drift: { slots: 4, perLane: () => 2, attempts: 4, work: checkDrift, giveUp: giveUpDriftCheck },
  replan: { slots: 4, perLane: () => 1, attempts: 4, work: ({ lease }) => replanReader(lease) },
  policies: { slots: 2, perLane: () => 1, attempts: 4, work: checkPolicies },
  snapshot: { slots: 4, perLane: () => 2, attempts: 3, work: tendSnapshot, giveUp: giveUpSnapshot },
  delivery: { slots: 16, perLane: () => 4, attempts: RETRY_SECONDS.length + 1, work: deliver },
  updates: { slots: 1, perLane: () => 1, attempts: 3, work: checkForUpdates },
  retention: { slots: 1, perLane: () => 1, attempts: 3, work: ({ lease }, shutdown) => cleanUp(lease, shutdown) },
  follow: { slots: Infinity, perLane: () => 1, attempts: Infinity, work: followHost },
  fetch: { slots: 8, perLane: () => 4, attempts: Infinity, work: followRepository },
  forge: { slots: 8, perLane: () => 2, attempts: Infinity, work: followForge },
});

export async function runWorker(shutdown: AbortSignal): Promise<void> {
  // Each loop and each job listens for it, and Node takes more than ten listeners for a leak.
  setMaxListeners(0, shutdown);
  const [id, slots] = [randomUUID(), settings().workerRuns];
  // Runs get their slots once the states that they start from are upgraded.
  const handlers = jobHandlers(0);
  async function upgrade(): Promise<void> {
    await remakeCurrentVersions(shutdown).catch(logError);
    await fillWorkloads().catch(logError);
    handlers.run.slots = slots;
    await repeat(OLD_RUNS_MS, () => fillWorkloads().then(() => remakeOldRuns(shutdown)), shutdown);
  }
  log().info({ slots }, "The worker has started");
  keepSpareProcess(shutdown);
  const presence = repeat(PRESENCE_MS, () => announceWorker(id, slots), shutdown);
  const tidying = repeat(TIDY_MS, () => removeAbandonedFolders().then(forgetUnusedKeys), shutdown);
  const policing = repeat(POLICIES_MS, sweepPolicyChecks, shutdown);
  const retaining = pause(TIDY_MS, shutdown).then(() => repeat(TIDY_MS, queueDueCleanUp, shutdown));
  await Promise.all([
    retaining,
    presence,
    policing,
    tidying,
    keepCheckingForUpdates(shutdown),
    upgrade(),
    serveJobs(handlers, shutdown),
  ]);
  await retireWorker(id).catch(logError);
}
