import type { ImportResult } from "@/lib/jobs/external-plan";
import { toRefusal } from "@/lib/server/errors";
import { finishImport, readImport } from "@/lib/server/external-plans/review";
import { releaseLease } from "@/lib/server/queue/leases";
import { lastAppliedBefore } from "@/lib/server/runs/files";
import { keyFor } from "@/lib/server/storage/vault";
import { inChild, planTime } from "./child";
import type { HeldLease } from "./held-lease";

/** Reviews a plan made elsewhere. Nothing of the workspace goes into that: no state, no variable and no host. */
export async function reviewImportedRun({ lease, lost, persist }: HeldLease, shutdown: AbortSignal): Promise<void> {
  const kill = AbortSignal.any([lost, shutdown]);
  const last = await lastAppliedBefore(lease.run);
  const [now, earlier] = [await readImport(lease.run), last ? await readImport(last) : undefined];
  const result = await inChild({ ...planTime(), kill }, (evaluator) =>
    evaluator.reviewImport(now, earlier, keyFor("redaction")),
  ).catch((error: unknown): ImportResult => ({
    variables: [],
    diagnostics: kill.aborted
      ? []
      : [{ severity: "error", summary: "The review did not finish", detail: toRefusal(error).message }],
  }));
  await (kill.aborted ? releaseLease(lease) : persist(() => finishImport(lease, result)));
}
