import type { DriftResult } from "@/lib/jobs/drift";
import { finishDriftCheck } from "@/lib/server/drift/checks";
import { db } from "@/lib/server/database/client";
import { toRefusal } from "@/lib/server/errors";
import { readState } from "@/lib/server/history/store";
import { lastApplied } from "@/lib/server/history/versions";
import { type Lease, releaseLease } from "@/lib/server/queue/leases";
import { inputsOf } from "@/lib/server/runs/inputs";
import { inChild } from "./child";
import type { HeldLease } from "./held-lease";
import { loadJob } from "./jobs";
import { registrarFor } from "./registrar";

export async function checkDrift({ lease, lost }: HeldLease<Lease>, shutdown: AbortSignal): Promise<void> {
  const kill = AbortSignal.any([lost, shutdown]);
  const workspace = await db().workspace.findUniqueOrThrow({ where: { id: lease.driftCheckId! } });
  const { job } = await loadJob(inputsOf(await lastApplied(workspace)));
  const state = await readState(workspace, workspace.serial);
  const result = await inChild({ minutes: 5, registrar: registrarFor(workspace.id), kill }, (evaluator) =>
    evaluator.checkDrift(job, state),
  ).catch((error: unknown): DriftResult | undefined =>
    kill.aborted ? undefined : { status: "failed", reason: toRefusal(error).message },
  );
  await (result ? finishDriftCheck(lease, result) : releaseLease(lease));
}
