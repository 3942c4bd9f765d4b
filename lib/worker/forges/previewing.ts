// Plans what merging a pull request would do, for each workspace whose files that would change.
import { db, type Transaction } from "@/lib/server/database/client";
import type { Preview } from "@/lib/server/database/generated/client";
import { versionOf } from "@/lib/server/editing";
import { Refusal, refuse } from "@/lib/server/errors";
import { pullRequestRef } from "@/lib/server/forges/address";
import { endRuns } from "@/lib/server/forges/previews";
import { type Connected, createCommitRun } from "@/lib/server/git/commit-runs";
import type { GitOrigin } from "@/lib/server/git/origin";
import { remoteOf } from "@/lib/server/git/remote";
import { countChange } from "@/lib/server/health/change-count";
import { underLease } from "@/lib/server/queue/leases";
import { settings } from "@/lib/server/settings";
import { type Clone, withClone } from "@/lib/worker/git/clone";
import { readEntries } from "@/lib/worker/git/files";
import { listingHash, selectEntries } from "@/lib/worker/git/selection";
import { type Look, type Target, targetsOf, type Tracked } from "./look";

const DEPTH = 50;
const GREATEST_DEPTH = 2000;
const NAMED_CONFLICTS = 5;

type Merge = Readonly<{ clone: Clone; tree: string; conflicts: readonly string[] }>;
/** How much of the branch a preview depends on: which paths the workspace reads, what is in them, or all of it. */
const REACHES = ["paths", "files", "commit"] as const;
type Reach = (typeof REACHES)[number];
type Result = Pick<Preview, "state"> & Partial<Pick<Preview, "problem" | "uploadId">>;

const ownBasisOf = ({ head }: Tracked, { folder, varFiles, paths }: Connected): string =>
  versionOf([head, folder, varFiles, paths]);

function basisOf(pull: Tracked, connection: Connected, reach: Reach): string {
  const { footprint, commit, workspace } = connection;
  const ofBranch = {
    paths: footprint?.paths,
    files: [footprint?.filesHash, workspace.serial],
    commit: [commit, workspace.serial],
  };
  return `${ownBasisOf(pull, connection)} ${versionOf([reach, ofBranch[reach]])}`;
}

/** A new commit on the branch may be this pull request's own merge, which only a fresh listing rules out. */
function isDue(pull: Tracked, { connection, preview }: Target, isListed: boolean): boolean {
  if (preview?.state === "asked" || !preview?.basis.startsWith(ownBasisOf(pull, connection))) return true;
  return isListed && !REACHES.some((reach) => preview.basis === basisOf(pull, connection, reach));
}

/** What is wrong with a commit stays so. Any other failure is tried again. */
const isLasting = (error: unknown): error is Refusal =>
  error instanceof Refusal && ["invalid", "too-large"].includes(error.code);

/** What the workspace reads on the branch, whose own job may not have come to this commit yet. */
async function watchedPaths(clone: Clone, connection: Connected): Promise<readonly string[]> {
  const [base] = clone.commits;
  if (connection.footprint?.commit === base) return connection.footprint.paths;
  try {
    return (await selectEntries(clone, base, connection)).footprint.paths;
  } catch (error) {
    if (!isLasting(error)) throw error;
    return connection.footprint?.paths ?? ["."];
  }
}

async function merge(clone: Clone, branch: string): Promise<Merge> {
  const areRelated = async (): Promise<boolean> =>
    (await clone.git(["merge-base", ...clone.commits], { okCodes: [0, 1] })).length > 0;
  if (!(await areRelated()) && !((await clone.deepen(GREATEST_DEPTH)) && (await areRelated())))
    refuse("invalid", `It shares no recent commit with ${branch}. Rebase it.`);
  // A clone without files fetches those that both sides have changed.
  const call = { okCodes: [0, 1], download: settings().limits.uploadMb * 2 ** 20 };
  const output = await clone.git(
    ["merge-tree", "--write-tree", "--no-messages", "--name-only", "-z", ...clone.commits],
    call,
  );
  const [tree, ...conflicts] = String(output).split("\0").filter(Boolean);
  return { clone, tree, conflicts };
}

/** The files that were last planned for a commit stay on record, for its merge's plan to be compared with. */
async function record(tx: Transaction, pull: Tracked, target: Target, reach: Reach, result: Result): Promise<void> {
  const { connection, preview } = target;
  const key = { pullRequestId: pull.id, workspaceId: connection.workspaceId };
  const uploadId = preview?.head === pull.head ? preview.uploadId : null;
  const data = { head: pull.head, basis: basisOf(pull, connection, reach), problem: null, uploadId, ...result };
  if (result.uploadId !== uploadId) await endRuns(tx, preview, "supersede", "Its pull request was planned again.");
  await tx.preview.upsert({ where: { pullRequestId_workspaceId: key }, create: { ...key, ...data }, update: data });
  await countChange(tx, { id: connection.workspaceId });
}

/** The upload of a preview that still holds, though the branch has moved. */
async function plannedWith(inputs: string, { preview }: Target): Promise<string | undefined> {
  if (preview?.state !== "planned" || !preview.basis) return undefined;
  const upload = await db().upload.findUniqueOrThrow({ where: { id: preview.uploadId! } });
  return !upload.pruned && upload.git?.pullRequest?.inputs === inputs ? upload.id : undefined;
}

async function previewFor(
  { lease, repository }: Look,
  pull: Tracked,
  { clone, tree, conflicts }: Merge,
  target: Target,
): Promise<unknown> {
  const { connection, preview } = target;
  const [base, head] = clone.commits;
  const leave = (state: Result["state"]): Promise<void> =>
    underLease(lease, (tx) => record(tx, pull, target, preview?.uploadId ? "files" : "paths", { state }));
  const watched = await watchedPaths(clone, connection);
  if ((await listingHash(clone, tree, watched)) === (await listingHash(clone, base, watched)))
    return leave("untouched");
  if (conflicts.length > 0)
    refuse("invalid", `It conflicts with ${pull.branch} in ${conflicts.slice(0, NAMED_CONFLICTS).join(", ")}.`);
  // Up to here, no file of the pull request has been parsed.
  if (!pull.isTrusted && preview?.allowedHead !== head) return leave("waiting");

  const { entries, footprint } = await selectEntries(clone, tree, connection);
  if (connection.footprint?.commit === base && connection.footprint.filesHash === footprint.filesHash)
    return leave("untouched");
  const reach = footprint.paths.every((path) => watched.includes(path)) ? "files" : "commit";
  const inputs = versionOf([ownBasisOf(pull, connection), footprint.filesHash, connection.workspace.serial]);
  const kept = await plannedWith(inputs, target);
  if (kept) return underLease(lease, (tx) => record(tx, pull, target, reach, { state: "planned", uploadId: kept }));

  const own = new Map((await clone.list(head, footprint.paths)).map(({ path, id }) => [path, id]));
  const mergedPaths = entries.filter(({ path, id }) => own.get(path) !== id).map(({ path }) => path);
  const origin: GitOrigin = {
    ...{ url: repository.url, forge: repository.forge, branch: pull.branch, commit: head },
    commits: await clone.log([`${base}..${head}`], footprint.paths),
    pullRequest: { number: pull.number, url: pull.url, base, mergedPaths, inputs },
  };
  const wanted = { files: await readEntries(clone, entries), origin, message: pull.title, planOnly: true };
  return createCommitRun(connection, wanted, (insert, uploadId) =>
    underLease(lease, async (tx) => {
      await record(tx, pull, target, reach, { state: "planned", uploadId });
      return insert(tx);
    }),
  );
}

export async function previewPullRequest(look: Look, pull: Tracked, isListed: boolean): Promise<void> {
  const { lease, repository, access, signal } = look;
  const due = targetsOf(look, pull).filter((target) => isDue(pull, target, isListed));
  if (due.length === 0) return;

  const blame =
    (targets: readonly Target[]) =>
    async (error: unknown): Promise<void> => {
      if (!isLasting(error)) throw error;
      await underLease(lease, async (tx) => {
        for (const target of targets)
          await record(tx, pull, target, "commit", { state: "failed", problem: error.message });
      });
    };
  const refs = [`refs/heads/${pull.branch}`, pullRequestRef(access.forge, pull.number)];
  await withClone(remoteOf(repository), { refs, depth: DEPTH, signal }, async (clone) => {
    // Trust and clicks are for the listed commit. The next listing brings the one that has been pushed since.
    if (clone.commits[1] !== pull.head) return;
    const merged = await merge(clone, pull.branch);
    await clone.each(due, (target) => previewFor(look, pull, merged, target).catch(blame([target])));
  }).catch(blame(due));
}
