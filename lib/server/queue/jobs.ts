import type { Transaction } from "@/lib/server/database/client";
import { settings } from "@/lib/server/settings";

/**
 * Has graphile-worker deliver a run to a worker, once `tx` commits. The job only says where to look: the run's lease
 * decides who may work on it, so a job that is lost or comes twice does no harm. On SQLite, workers poll the runs.
 */
export async function offerRun(tx: Transaction, id: string): Promise<void> {
  if (!settings().databaseUrl) return;
  await tx.$executeRaw`SELECT graphile_worker.add_job('run', to_json(${id}::text), max_attempts := 1,
    job_key := ${id}::text, job_key_mode := 'preserve_run_at')`;
}
