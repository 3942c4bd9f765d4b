import type { Transaction } from "@/lib/server/database/client";

/** A version has this long to cure what was wrong before it. */
const CURE_MS = 120_000;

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
  if (!isSeenWell) return;
  const hasCaused = await tx.healthChange.count({ where: { ...current, problem: { not: null } } });
  const isCuring = hasCaused ? [] : [{ createdAt: { gt: new Date(Date.now() - CURE_MS) } }];
  const where = { ...current, OR: [{ stayedHealthy: null }, ...isCuring] };
  await tx.stateVersion.updateMany({ where, data: { stayedHealthy: true } });
}
