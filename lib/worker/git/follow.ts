// A repository's one job: it asks where the branches are, and fetches each that has moved once for all its workspaces.
import { groupBy } from "@/lib/collections/maps";
import type { Repository } from "@/lib/server/database/generated/client";
import { type Refusal, toRefusal } from "@/lib/server/errors";
import type { Connected } from "@/lib/server/git/commit-runs";
import { shortId } from "@/lib/server/git/origin";
import { remoteOf } from "@/lib/server/git/remote";
import { countChange } from "@/lib/server/health/change-count";
import { type Lease, LeaseLost, releaseLease, underLease } from "@/lib/server/queue/leases";
import { withdrawOffBranch } from "@/lib/server/runs/plan-only";
import type { HeldLease } from "@/lib/worker/held-lease";
import { type Branch, catchUp, planIfOutdated, updateConnection } from "./branch";
import { type Clone, listRefs, withClone } from "./clone";

const POLL_MS = 30_000;
const DEPTH = 50;
/** How far to look for the last known commit, before taking it that a force push has removed it. */
const GREATEST_DEPTH = 2000;

type Look = Readonly<{ lease: Lease; repository: Repository; signal: AbortSignal }>;

/** Throws again what ends the job, and is no news about the repository. */
function causeOf(error: unknown, { signal }: Look): Refusal {
  if (error instanceof LeaseLost || signal.aborted) throw error;
  return toRefusal(error);
}

async function readBranch(repository: Repository, clone: Clone, connections: readonly Connected[]): Promise<Branch> {
  const [commit] = clone.commits;
  let { ids, isWhole } = await clone.history(commit);
  const isLost = connections.some(({ footprint }) => footprint && !ids.has(footprint.commit));
  let deepened: Promise<boolean> | undefined;
  const deepen = (): Promise<boolean> => (deepened ??= clone.deepen(GREATEST_DEPTH));
  if (isLost && !isWhole && (await deepen())) [ids, isWhole] = [(await clone.history(commit)).ids, true];
  const [{ subject }] = await clone.log(["--max-count=1", commit]);
  return { repository, clone, commit, subject, deepen, has: (id) => ids.has(id) || (isWhole ? false : undefined) };
}

/** What is wrong with a commit stays so, and the commit is not fetched again. Any other failure is tried again. */
async function blameCommit(
  look: Look,
  connections: readonly Connected[],
  commit: string,
  error: unknown,
): Promise<void> {
  const cause = causeOf(error, look);
  if (cause.code !== "invalid" && cause.code !== "too-large") throw cause;
  await underLease(look.lease, async (tx) => {
    for (const connection of connections) {
      const problem = `Commit ${shortId(commit)} of ${connection.branch} was not planned. ${cause.message}`;
      await updateConnection(tx, connection, { commit, problem });
    }
  });
}

/** Leaves the workspace with no files of the branch to apply, until it is planned again. */
const withdraw = ({ lease }: Look, connection: Connected, note: string, data = {}): Promise<unknown> =>
  underLease(lease, async (tx) => {
    await updateConnection(tx, connection, { ...data, uploadId: null });
    await withdrawOffBranch(tx, connection.workspaceId, note);
  });

async function followBranch(look: Look, name: string, tip: string, connections: readonly Connected[]): Promise<void> {
  const { lease, repository, signal } = look;
  const behind = connections.filter(({ commit }) => commit !== tip);
  if (behind.length === 0) return;
  await withClone(remoteOf(repository), { refs: [`refs/heads/${name}`], depth: DEPTH, signal }, async (clone) => {
    const branch = await readBranch(repository, clone, behind);
    await clone.each(behind, (connection) =>
      catchUp(lease, branch, connection).catch((error) => blameCommit(look, [connection], branch.commit, error)),
    );
  }).catch(async (error) => {
    await blameCommit(look, behind, tip, error);
    // With nothing fetched, no earlier commit is known to be on the branch still.
    for (const connection of behind) await withdraw(look, connection, `${name} has a newer commit, ${shortId(tip)}.`);
  });
}

async function loseBranch(look: Look, name: string, connections: readonly Connected[]): Promise<void> {
  const problem = `The branch ${name} has been deleted. Push it again, or choose another in the workspace's Git settings.`;
  for (const connection of connections.filter((one) => one.problem !== problem))
    await withdraw(look, connection, `The branch ${name} was deleted.`, { problem, commit: null });
}

/** Returns why the repository could not be read, if so. One branch's failure does not hold up the others. */
async function followBranches(look: Look, connections: readonly Connected[]): Promise<string | null> {
  const { refs } = await listRefs(remoteOf(look.repository), { only: "heads", signal: look.signal });
  let failure: string | null = null;
  const note = (error: unknown): void => void (failure = causeOf(error, look).message);
  for (const [name, own] of groupBy(connections, ({ branch }) => branch)) {
    const tip = refs.get(`refs/heads/${name}`);
    try {
      await (tip ? followBranch(look, name, tip, own) : loseBranch(look, name, own));
      for (const connection of own) await planIfOutdated(look.lease, connection).catch(note);
    } catch (error) {
      note(error);
    }
  }
  return failure;
}

export async function followRepository({ lease, lost }: HeldLease<Lease>, shutdown: AbortSignal): Promise<void> {
  const { connections, ...repository } = await underLease(lease, async (tx) => {
    // The next look is set first, so that a webhook which comes during this one brings it forward.
    // Jobs are claimed oldest first, so it goes to the back too, or slow repositories would keep every slot.
    const data = { dueAt: new Date(Date.now() + POLL_MS), createdAt: new Date() };
    await tx.queuedJob.update({ where: { id: lease.id }, data });
    return tx.repository.findUniqueOrThrow({
      where: { id: lease.repositoryId! },
      include: { connections: { where: { workspace: { archived: false } }, include: { workspace: true } } },
    });
  });
  if (connections.length === 0) return releaseLease(lease);
  const look = { lease, repository, signal: AbortSignal.any([lost, shutdown]) };
  try {
    const failure = await followBranches(look, connections).catch((error) => causeOf(error, look).message);
    await underLease(lease, async (tx) => {
      await tx.repository.update({ where: { id: repository.id }, data: { failure, checkedAt: new Date() } });
      if (failure !== repository.failure) await countChange(tx, { git: { repositoryId: repository.id } });
    });
  } catch (error) {
    if (!look.signal.aborted) throw error;
  }
  await releaseLease(lease);
}
