// Finds the runs that bring a merged pull request to each workspace. The branch's own job makes them, and never waits for this.
import { plandock } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import type { Preview, Run } from "@/lib/server/database/generated/client";
import { pullRequestName } from "@/lib/server/forges/address";
import { BRANCH_RUNS } from "@/lib/server/forges/previews";
import { plansEverything } from "@/lib/server/gate/authors";
import { remoteOf } from "@/lib/server/git/remote";
import { underLease } from "@/lib/server/queue/leases";
import { recordEvents } from "@/lib/server/runs/events";
import { withClone } from "@/lib/worker/git/clone";
import { type Look, type Target, targetsOf, type Tracked } from "./look";

const DEPTH = 500;
/** The `basis` of a preview once its workspace has seen the merge, and once a force push has removed that. */
export const [MERGED, REMOVED] = ["merged", "removed"];

/** Gives the merge's commit, and those of the branch that have come after it. None if the branch lacks the merge. */
type Lineage = () => Promise<string[]>;

const isTouched = ({ state, uploadId }: Preview): boolean => state !== "untouched" || !!uploadId;

export const isLive = ({ status, options }: Run): boolean =>
  (status === "applied" || status === "unchanged") && plansEverything(options);

const commitsFrom = ({ repository, signal }: Look, { branch, mergeCommit }: Tracked): Promise<string[]> =>
  withClone(remoteOf(repository), { refs: [`refs/heads/${branch}`], depth: DEPTH, signal }, async (clone) => {
    const [tip] = clone.commits;
    if (!(await clone.history(tip)).ids.has(mergeCommit!)) return [];
    return [
      mergeCommit!,
      ...String(await clone.git(["rev-list", "--ancestry-path", `${mergeCommit}..${tip}`])).split("\n"),
    ];
  });

async function firstRunOf(pull: Tracked, { connection, preview }: Target, commits: string[]): Promise<Run | undefined> {
  const run = await db().run.findFirst({
    where: { workspaceId: connection.workspaceId, commit: { in: commits }, ...BRANCH_RUNS },
    include: { upload: true },
    orderBy: { number: "asc" },
  });
  if (!run) return undefined;
  // The run of a later commit may be for that commit's changes alone.
  const isKnown = preview?.head === pull.head;
  const isOwn =
    run.commit === pull.mergeCommit ||
    run.upload.git!.commits.some(({ id }) => id === pull.mergeCommit || id === pull.head);
  return (isKnown ? isTouched(preview) : isOwn) ? run : undefined;
}

async function findFirstRuns(look: Look, pull: Tracked, lineage: Lineage): Promise<void> {
  // Until then, `basis` is the branch's commit that was last found to lack the merge.
  const due = targetsOf(look, pull).filter(
    ({ connection: { commit }, preview }) => commit && ![MERGED, REMOVED, commit].includes(preview?.basis ?? ""),
  );
  if (due.length === 0) return;
  const isAtMerge = due.every(({ connection }) => connection.commit === pull.mergeCommit);
  const commits = isAtMerge ? [pull.mergeCommit!] : await lineage();
  for (const target of due) {
    const { workspaceId, commit, problem } = target.connection;
    // A commit that could not be planned leaves the merge to the next one's run.
    const hasSeen = commits.includes(commit!) && !problem;
    const run = hasSeen ? await firstRunOf(pull, target, commits) : undefined;
    // A force push has removed the merge. One miss is not enough, as a forge's git may lag behind its API.
    const isGone = commits.length === 0 && !!target.preview?.basis;
    const key = { pullRequestId: pull.id, workspaceId };
    const data = {
      basis: isGone && isTouched(target.preview!) ? REMOVED : hasSeen || isGone ? MERGED : commit!,
      firstRun: run?.number,
    };
    const create = { ...key, ...data, head: "", state: "untouched" } as const;
    await underLease(look.lease, (tx) =>
      tx.preview.upsert({ where: { pullRequestId_workspaceId: key }, create, update: data }),
    );
  }
}

/** A run that is replaced, discarded or undone leaves the merge to the branch's next one, if that still has it. */
async function followRuns(
  { lease, access }: Look,
  pull: Tracked,
  { pullRequestId, workspaceId, firstRun, lastRun }: Preview,
  lineage: Lineage,
): Promise<void> {
  const runs = await db().run.findMany({
    where: { workspaceId, number: { gte: lastRun ?? firstRun! }, ...BRANCH_RUNS },
    orderBy: { number: "asc" },
  });
  const last = runs.find(isLive) ?? runs.at(-1)!;
  if (last.number === lastRun) return;
  const where = { pullRequestId, workspaceId };
  if (last.commit !== runs[0].commit && (await lineage()).length === 0) {
    const data = { basis: REMOVED, firstRun: null, lastRun: null };
    return void (await underLease(lease, (tx) => tx.preview.updateMany({ where, data })));
  }
  await underLease(lease, async (tx) => {
    await tx.preview.updateMany({ where, data: { lastRun: last.number } });
    const note = `It brings the merge of ${pullRequestName(access.forge, pull.number)}.`;
    await recordEvents(tx, last.id, [{ kind: "note", by: plandock.email, note }]);
  });
}

export async function followMerge(look: Look, pull: Tracked): Promise<void> {
  let fetched: Promise<string[]> | undefined;
  const lineage: Lineage = () => (fetched ??= commitsFrom(look, pull));
  await findFirstRuns(look, pull, lineage);
  for (const preview of await db().preview.findMany({ where: { pullRequestId: pull.id, firstRun: { not: null } } }))
    await followRuns(look, pull, preview, lineage);
}
