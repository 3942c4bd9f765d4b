import type { Decision } from "@/lib/engine/release/watch";
import type { ApplyStage } from "@/lib/engine/types";
import type { OpenWatch } from "@/lib/jobs/job";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { transaction } from "@/lib/server/database/client";
import { refuse } from "@/lib/server/errors";
import { type RunLease, underLease } from "@/lib/server/queue/leases";
import { recordEvents } from "./events";

/** Where an apply stands. `isOpen` while its watch accepts a decision. */
export type ApplyProgress = Partial<OpenWatch> &
  Readonly<{ stage: ApplyStage; isOpen?: boolean; decided?: Readonly<{ decision: Decision; by: string }> }>;

/** Ends a run's watch early. The first decision counts, and the worker acts on every one that this accepts. */
export function decideWatch(grant: Grant<"run.decide">, decision: Decision): Promise<void> {
  return transaction(async (tx) => {
    const { id, status, progress } = await tx.run.findUniqueOrThrow({ where: { id: grant.run.id } });
    if (progress?.decided)
      refuse("conflict", `${progress.decided.by} has already chosen to ${progress.decided.decision} this release.`);
    if (status !== "applying" || progress?.stage !== "watch" || !progress.isOpen)
      refuse("conflict", `This run is not being watched, so there is no release to ${decision} now.`);
    if (decision === "undo" && !progress.canUndo)
      refuse("conflict", "This run changed nothing that was running, so there is nothing to go back to.");

    const by = grant.actor.email;
    await tx.run.update({
      where: { id },
      data: { progress: { ...progress, isOpen: false, decided: { decision, by } } },
    });
    await recordEvents(tx, id, [{ kind: "decision", decision, by }]);
    await audit(tx, grant, `run.${decision}`);
  });
}

/** From here on no decision is accepted. Gives the one that was. */
export function closeWatch(lease: RunLease): Promise<Decision | undefined> {
  return underLease(lease, async (tx, { id, progress }) => {
    if (progress) await tx.run.update({ where: { id }, data: { progress: { ...progress, isOpen: false } } });
    return progress?.decided?.decision;
  });
}
