import type { DriftResult } from "@/lib/jobs/drift";
import { db } from "@/lib/server/database/client";
import { CHECK_MINUTES, claimDriftCheck, type DriftClaim, finishDriftCheck } from "@/lib/server/drift/checks";
import { toRefusal } from "@/lib/server/errors";
import { readState } from "@/lib/server/history/store";
import { lastApplied } from "@/lib/server/history/versions";
import { inputsOf } from "@/lib/server/runs/inputs";
import { inChild } from "./child";
import { loadJob } from "./jobs";
import { registrarFor } from "./registrar";

async function check(claim: DriftClaim, shutdown: AbortSignal): Promise<void> {
  const workspace = await db().workspace.findUniqueOrThrow({ where: { id: claim.workspaceId } });
  const { job } = await loadJob(inputsOf(await lastApplied(workspace)));
  const state = await readState(workspace, workspace.serial);
  const result = await inChild(
    { minutes: CHECK_MINUTES, registrar: registrarFor(workspace.id), kill: shutdown },
    (evaluator) => evaluator.checkDrift(job, state),
  ).catch((error: unknown): DriftResult | undefined =>
    shutdown.aborted ? undefined : { status: "failed", reason: toRefusal(error).message },
  );
  if (result) await finishDriftCheck(claim, workspace.serial, result);
}

/** Takes a check that is due, if there is one, and returns the work of making it. */
export async function takeDriftCheck(shutdown: AbortSignal): Promise<(() => Promise<void>) | undefined> {
  const claim = await claimDriftCheck();
  return claim && (() => check(claim, shutdown));
}
