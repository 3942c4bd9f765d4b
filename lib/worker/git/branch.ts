// Brings one workspace up to its branch's newest commit.
import { db, type Transaction } from "@/lib/server/database/client";
import type { Prisma, Repository } from "@/lib/server/database/generated/client";
import { type Connected, createCommitRun } from "@/lib/server/git/commit-runs";
import { type GitOrigin, shortId } from "@/lib/server/git/origin";
import { countChange } from "@/lib/server/health/change-count";
import { findLastApplied } from "@/lib/server/history/versions";
import { type Lease, underLease } from "@/lib/server/queue/leases";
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

/** The commits that brought the files from what is live to what they are, as far as the fetched history tells. */
async function commitsBehind(
  { clone, commit, has }: Branch,
  { workspace, footprint, uploadId }: Connected,
  paths: readonly string[],
): Promise<Pick<GitOrigin, "commits" | "since">> {
  const applied = await findLastApplied(workspace);
  const live = (await originOf(applied?.uploadId))?.commit;
  if (live && has(live)) return { commits: await clone.log([`${live}..${commit}`], paths), since: live };
  if (footprint && has(footprint.commit)) {
    const commits = await clone.log([`${footprint.commit}..${commit}`], paths);
    const last = await originOf(uploadId);
    if (live && last?.commit === live) return { commits, since: live };
    return { commits: [...commits, ...(last?.commits ?? [])], since: last?.since === live ? live : undefined };
  }
  // No commit is known to start from, so their dates must do.
  const recent = applied ? await clone.log([`--since=${applied.createdAt.toISOString()}`, commit], paths) : [];
  return { commits: recent.length > 0 ? recent : await clone.log(["--max-count=1", commit], paths) };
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
  const origin = {
    url,
    forge,
    branch: connection.branch,
    commit,
    ...(await commitsBehind(branch, connection, footprint.paths)),
  };
  await createCommitRun(connection, { files, origin, message: subject }, (insert, uploadId) =>
    underLease(lease, async (tx) => {
      await updateConnection(tx, connection, { ...seen, footprint, uploadId });
      await withdrawOffBranch(tx, workspaceId, `${connection.branch} has a newer commit, ${shortId(commit)}.`);
      return insert(tx);
    }),
  );
}
