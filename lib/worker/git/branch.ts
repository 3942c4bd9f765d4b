// Brings one workspace up to its branch's newest commit.
import { authorize, plandock } from "@/lib/server/access/authorize";
import { db, type Transaction } from "@/lib/server/database/client";
import type { Prisma, Repository } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { listPullRequestsNow } from "@/lib/server/forges/wake";
import { plansEverything } from "@/lib/server/gate/authors";
import { branchRun, type Connected, createCommitRun } from "@/lib/server/git/commit-runs";
import { type GitOrigin, shortId } from "@/lib/server/git/origin";
import { countChange } from "@/lib/server/health/change-count";
import { findLastApplied } from "@/lib/server/history/versions";
import { type Lease, underLease } from "@/lib/server/queue/leases";
import { createRun } from "@/lib/server/runs/create";
import { withdrawOffBranch } from "@/lib/server/runs/plan-only";
import type { Clone } from "./clone";
import { readEntries } from "./files";
import { listingHash, selectEntries } from "./selection";

/** A fetched branch. `has` is undefined for a commit if too little history could be fetched to tell. */
export type Branch = Readonly<{
  repository: Repository;
  clone: Clone;
  commit: string;
  subject: string;
  has(commit: string): boolean | undefined;
  /** Fetches more history, once for all workspaces. False if that is too large. */
  deepen(): Promise<boolean>;
}>;

export async function updateConnection(
  tx: Transaction,
  { workspaceId }: Connected,
  data: Prisma.GitConnectionUpdateInput,
): Promise<void> {
  await tx.gitConnection.update({ where: { workspaceId }, data });
  await countChange(tx, { id: workspaceId });
}

const originOf = async (id?: string | null): Promise<GitOrigin | undefined> =>
  (id && (await db().upload.findUnique({ where: { id } }))?.git) || undefined;

/** False if the fetched history ends within the range, where git takes old commits for new ones, and no more fits. */
async function fetchRange({ clone, deepen }: Branch, range: string): Promise<boolean> {
  return (await clone.git(["rev-list", "--max-parents=0", range])).length === 0 || deepen();
}

/** The commits that brought the files from what is live to what they are, as far as the fetched history tells. */
async function commitsBehind(
  branch: Branch,
  { workspace, footprint, uploadId }: Connected,
  paths: readonly string[],
): Promise<Pick<GitOrigin, "commits" | "since"> & Readonly<{ authorIds?: readonly string[] }>> {
  const { clone, commit, has } = branch;
  const applied = await findLastApplied(workspace);
  const live = (await originOf(applied?.uploadId))?.commit;
  const start = [live, footprint?.commit].find((id) => id && has(id));
  const last = uploadId ? await db().upload.findUnique({ where: { id: uploadId } }) : null;
  // Files that are not live keep their authors, some of whom only the forge or a commit that was cut off has named.
  const authorIds = last?.git?.commit === live ? undefined : last?.authorIds;
  if (start) {
    const since = (await fetchRange(branch, `${start}..${commit}`)) ? live : undefined;
    const commits = await clone.log([`${start}..${commit}`], paths);
    if (live && [start, last?.git?.commit].includes(live)) return { commits, since, authorIds };
    return {
      commits: [...commits, ...(last?.git?.commits ?? [])],
      since: last?.git?.since === live ? since : undefined,
      authorIds,
    };
  }
  // No commit is known to start from, so their dates must do.
  const recent = applied ? await clone.log([`--since=${applied.createdAt.toISOString()}`, commit], paths) : [];
  return { commits: recent.length > 0 ? recent : await clone.log(["--max-count=1", commit], paths), authorIds };
}

export async function catchUp(lease: Lease, branch: Branch, connection: Connected): Promise<void> {
  const { repository, clone, commit, subject, has } = branch;
  const { footprint: known, workspaceId } = connection;
  const rewritten = known && has(known.commit) === false ? known.commit : null;
  const seen = { commit, rewritten, problem: null, uploadId: connection.uploadId };

  let isCurrent = !!known && !!connection.uploadId;
  if (rewritten && isCurrent && !has((await originOf(connection.uploadId))!.commit)) {
    // A run must not wait on a commit that has left the branch, even if its files are still the branch's.
    const withdrawn = await underLease(lease, async (tx) => {
      await updateConnection(tx, connection, { uploadId: null, rewritten });
      return withdrawOffBranch(tx, workspaceId, `A force push took its commit off ${connection.branch}.`);
    });
    isCurrent = withdrawn === 0;
  }

  if (isCurrent && known!.listingHash === (await listingHash(clone, commit, known!.paths)))
    return underLease(lease, (tx) => updateConnection(tx, connection, { ...seen, footprint: { ...known!, commit } }));
  const { entries, ...found } = await selectEntries(clone, commit, connection);
  const footprint = { ...found.footprint, commit };
  if (isCurrent && known!.filesHash === footprint.filesHash)
    return underLease(lease, (tx) => updateConnection(tx, connection, { ...seen, footprint }));

  const files = await readEntries(clone, entries);
  const { url, forge } = repository;
  const { authorIds, ...behind } = await commitsBehind(branch, connection, footprint.paths);
  const origin = { url, forge, branch: connection.branch, commit, ...behind };
  await createCommitRun(connection, { files, origin, authorIds, message: subject }, (insert, uploadId) =>
    underLease(lease, async (tx) => {
      await updateConnection(tx, connection, { ...seen, footprint, uploadId });
      await withdrawOffBranch(tx, workspaceId, `${connection.branch} has a newer commit, ${shortId(commit)}.`);
      // The commit may be a merge, whose author must be known before anyone approves.
      await listPullRequestsNow(tx, repository.id);
      return insert(tx);
    }),
  );
}

/**
 * The branch's run went stale because the workspace changed, as when its commit came during an apply. Not so once
 * someone has started another run, such as a revert, nor if the change was an apply of the same files, undone or not.
 */
async function isOutdated(from: Transaction, workspaceId: string): Promise<boolean> {
  const run = await from.run.findFirst({
    where: { workspaceId, planOnly: false, kind: { not: "stateEdit" } },
    select: { status: true, kind: true, options: true, revision: true, uploadId: true },
    orderBy: { number: "desc" },
  });
  if (run?.status !== "stale" || run.kind !== "plan" || !plansEverything(run.options)) return false;
  const { uploadId, revision } = run;
  if (revision === null) return false;
  const workspace = { applyingRunId: null, revision: { gt: revision } };
  if (!(await from.gitConnection.count({ where: { workspaceId, uploadId, problem: null, workspace } }))) return false;
  return !(await from.run.count({ where: { uploadId, revision: { gte: revision }, version: { isNot: null } } }));
}

export async function planIfOutdated(lease: Lease, { workspace }: Connected): Promise<void> {
  if (!(await isOutdated(db(), workspace.id))) return;
  const grant = await authorize(plandock, "workspace.plan", { workspace: workspace.name });
  await createRun(grant, await branchRun(grant), (insert) =>
    underLease(lease, async (tx) =>
      (await isOutdated(tx, workspace.id)) ? insert(tx) : refuse("conflict", "A workspace changed during the look."),
    ),
  );
}
