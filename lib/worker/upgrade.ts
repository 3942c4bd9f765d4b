import type { Remade } from "@/lib/jobs/remake";
import { deleteOldCopies } from "@/lib/server/erasing/copies";
import {
  currentOldRuns,
  nextOldRun,
  type OldRunRow,
  readOldRun,
  storeRun,
  storeVersion,
} from "@/lib/server/erasing/upgrade";
import { log, logError } from "@/lib/server/log";
import { inputsOf } from "@/lib/server/runs/inputs";
import { inChild, planTime } from "./child";
import { loadJob } from "./jobs";

const NOTHING_FOUND: Remade = { records: [], secrets: [], secretVariables: [], diagnostics: [] };

/** Undefined once the worker is shutting down. */
async function remake(run: OldRunRow, kill: AbortSignal): Promise<Remade | undefined> {
  const [{ job }, old] = [await loadJob(inputsOf(run)), await readOldRun(run)];
  try {
    return (await inChild({ ...planTime(), kill }, (evaluator) => evaluator.remake(job, old))) ?? NOTHING_FOUND;
  } catch {
    if (kill.aborted) return undefined;
    log().warn({ run: run.id }, "Could not evaluate a run of release 0.1.0 again, so its plan shows as it did");
    return NOTHING_FOUND;
  }
}

/** Every plan starts from a current version, so those come before any run. */
export async function remakeCurrentVersions(shutdown: AbortSignal): Promise<void> {
  for (const run of await currentOldRuns()) {
    try {
      const remade = await remake(run, shutdown);
      if (!remade) return;
      await storeVersion(run.version!, remade, { isCurrent: true });
    } catch (error) {
      logError(error);
    }
  }
}

/** A run that cannot be read or stored is left for the next call, and holds up no other. */
export async function remakeOldRuns(shutdown: AbortSignal): Promise<void> {
  let [runs, failed] = [0, 0];
  for (let run = await nextOldRun(failed); run && !shutdown.aborted; run = await nextOldRun(failed)) {
    try {
      const remade = await remake(run, shutdown);
      if (!remade) break;
      if (run.version) await storeVersion(run.version, remade);
      await storeRun(run.id, remade);
      runs++;
    } catch (error) {
      logError(error);
      failed++;
    }
  }
  if (runs === 0) return;
  await deleteOldCopies();
  if (!shutdown.aborted) log().info({ runs }, "Redacted the runs of release 0.1.0 again");
}
