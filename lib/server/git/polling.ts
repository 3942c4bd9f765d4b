import type { Transaction } from "@/lib/server/database/client";
import type { Repository } from "@/lib/server/database/generated/client";
import { listPullRequestsNow } from "@/lib/server/forges/wake";
import { enqueue } from "@/lib/server/queue/jobs";
import { parseGitUrl } from "./url";

export const laneOf = (url: string): string => `git ${parseGitUrl(url)!.host}`;

/** Brings a repository's next look forward to now. Many calls before it cost one look. */
export async function lookNow(tx: Transaction, repositoryId: string): Promise<void> {
  await tx.queuedJob.updateMany({ where: { repositoryId }, data: { dueAt: null } });
  await listPullRequestsNow(tx, repositoryId);
}

/**
 * Call it when a repository's connections change. It withdraws a look that is under way, which read the old ones. A
 * repository that no workspace uses is forgotten, with its credential.
 */
export async function restartPolling(tx: Transaction, { id, url }: Repository): Promise<void> {
  await tx.queuedJob.deleteMany({ where: { repositoryId: id } });
  if (await tx.gitConnection.count({ where: { repositoryId: id } }))
    await enqueue(tx, { kind: "fetch", lane: laneOf(url), repositoryId: id });
  else await tx.repository.delete({ where: { id } });
}
