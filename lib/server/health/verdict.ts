import type { Transaction } from "@/lib/server/database/client";

/**
 * Stores on the current version whether it has stayed healthy. Changes of health cannot tell that later: they are pruned,
 * and a problem may be older than the version. Only a problem that lasts counts, so a restart by hand does not.
 */
export async function judgeVersion(tx: Transaction, workspaceId: string): Promise<void> {
  const { serial, workloads } = await tx.workspace.findUniqueOrThrow({
    where: { id: workspaceId },
    select: {
      serial: true,
      workloads: { select: { outdated: true, unreadable: true, problem: true, incident: true } },
    },
  });
  const hasLasted = workloads.some(({ outdated, problem, incident }) => !outdated && problem && incident?.isTold);
  const isSeenWell = workloads.length > 0 && workloads.every((one) => !one.outdated && !one.unreadable && !one.problem);
  const current = { workspaceId, serial };
  if (hasLasted) await tx.stateVersion.updateMany({ where: current, data: { stayedHealthy: false } });
  else if (isSeenWell)
    await tx.stateVersion.updateMany({ where: { ...current, stayedHealthy: null }, data: { stayedHealthy: true } });
}
