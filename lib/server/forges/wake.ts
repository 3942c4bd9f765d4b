import type { Transaction } from "@/lib/server/database/client";

/** Has the forge told of a run's new status at once. Many calls before the job starts cost one. */
export async function wakeForgeOf(tx: Transaction, runId: string): Promise<void> {
  const repository = { connections: { some: { workspace: { runs: { some: { id: runId } } } } } };
  await tx.queuedJob.updateMany({ where: { kind: "forge", forgeLink: { repository } }, data: { dueAt: null } });
}

/** Brings the next listing of a repository's pull requests forward to now. */
export async function listPullRequestsNow(tx: Transaction, repositoryId: string): Promise<void> {
  await tx.forgeLink.updateMany({ where: { repositoryId }, data: { listAt: null } });
  await tx.queuedJob.updateMany({ where: { forgeLinkId: repositoryId }, data: { dueAt: null } });
}
