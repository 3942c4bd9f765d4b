import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { transaction, type Transaction } from "@/lib/server/database/client";
import { refuse } from "@/lib/server/errors";
import { approversOf, type Gate, readGate, whyCannotApply } from "@/lib/server/gate/gate";
import { holdWorkloads } from "@/lib/server/health/workloads";
import { logExceptions } from "@/lib/server/policies/exceptions";
import { enqueueRun } from "@/lib/server/queue/jobs";
import { nameState } from "./state-names";
import { advance } from "./status";

type Approver = Grant<"run.apply" | "run.approve">;

/** Takes the workspace's lock and queues the run's plan. The caller has asked the gate, in `tx`. */
export async function lockAndQueue(
  tx: Transaction,
  grant: Approver,
  { run, policy }: Gate,
  approvedBy: string[],
): Promise<void> {
  await logExceptions(tx, run.id, policy);
  await tx.workspace.update({ where: { id: run.workspaceId }, data: { applyingRunId: run.id } });
  await advance(tx, run, "apply", { by: grant.actor.email, data: { approvedBy } });
  await holdWorkloads(tx, run);
  await enqueueRun(tx, run);
  await audit(tx, grant, "run.apply", `plan ${run.digest}, approved by ${approvedBy.join(", ")}`);
}

/** `gate` must have been read in `tx`. */
export async function startApply(tx: Transaction, grant: Approver, gate: Gate): Promise<void> {
  const obstacle = whyCannotApply(gate);
  if (obstacle) refuse("conflict", obstacle);
  await lockAndQueue(tx, grant, gate, approversOf(gate));
}

export function applyRun(grant: Grant<"run.apply">, digest?: string): Promise<void> {
  return transaction(async (tx) => {
    const gate = await readGate(tx, grant.run.id);
    if (digest !== undefined && digest !== gate.run.digest) refuse("conflict", "That digest is not this run's plan.");
    await startApply(tx, grant, gate);
  });
}

export function discardRun(grant: Grant<"run.discard">): Promise<void> {
  return transaction(async (tx) => {
    await advance(tx, await tx.run.findUniqueOrThrow({ where: { id: grant.run.id } }), "discard", {
      by: grant.actor.email,
    });
    await audit(tx, grant, "run.discard");
  });
}

/** The worker sees the new status, finishes the calls in flight, records them, and ends the run. */
export function cancelRun(grant: Grant<"run.cancel">): Promise<void> {
  return transaction(async (tx) => {
    if (grant.run.status !== "applying")
      refuse("conflict", `This run ${nameState(grant.run).phrase}, so there is no apply to cancel.`);
    const { progress } = await tx.run.findUniqueOrThrow({ where: { id: grant.run.id } });
    if (progress?.decided?.decision === "keep")
      refuse("conflict", `${progress.decided.by} has already chosen to keep this release.`);
    await advance(tx, grant.run, "cancel", { by: grant.actor.email });
    await audit(tx, grant, "run.cancel");
  });
}
