// Plandock plans a workspace again after outputs that it reads have changed. It never replaces a run that still waits.
import { authorize, plandock } from "@/lib/server/access/authorize";
import { db, type Transaction } from "@/lib/server/database/client";
import type { Run, Workspace } from "@/lib/server/database/generated/client";
import { Refusal } from "@/lib/server/errors";
import { plansEverything } from "@/lib/server/gate/authors";
import { branchRun } from "@/lib/server/git/commit-runs";
import { describesState } from "@/lib/server/history/reapply";
import { findLastApplied } from "@/lib/server/history/versions";
import { type Lease, releaseLease, underLease } from "@/lib/server/queue/leases";
import { createRun, type NewRun, planAgain, runLike, type Transact } from "@/lib/server/runs/create";
import { recordEvents } from "@/lib/server/runs/events";
import { kindIs, runKinds } from "@/lib/server/runs/kinds";
import { changedSince, outputsPhrase } from "./reads";

const MOST_LOOKED_AT = 50;

/** The workspace has moved on since the job looked at it. */
class Overtaken extends Error {}

const tell = (tx: Transaction, runId: string, note: string): Promise<void> =>
  recordEvents(tx, runId, [{ kind: "note", by: plandock.email, note }]);

const plansFiles = ({ kind, options }: Run): boolean => !runKinds[kind].editsState && plansEverything(options);

const successorsOf = (tx: Transaction, { id, workspaceId, number }: Run): Promise<number> =>
  tx.run.count({ where: { workspaceId, number: { gt: number }, basedOnId: id, planOnly: false } });

/** The plans that went stale only through what they read, and that could read it again. */
async function staleRuns({ id, revision }: Workspace): Promise<Run[]> {
  const isShared = { source: { shares: { some: { readerId: id } } } };
  const runs = await db().run.findMany({
    where: { workspaceId: id, revision, status: "stale", reads: { some: { awaitsReplan: true }, every: isShared } },
    orderBy: { number: "asc" },
  });
  const left = [];
  for (const run of runs) if ((await successorsOf(db(), run)) === 0) left.push(run);
  return left;
}

/** A whole plan that waits brings the new outputs with it, or does without them. */
async function hasOpenPlan(workspaceId: string): Promise<boolean> {
  const open = await db().run.findMany({
    where: {
      workspaceId,
      planOnly: false,
      status: { in: ["queued", "planning", "planned"] },
      ...kindIs("plannedHere"),
    },
  });
  return open.some(plansFiles);
}

/** Outputs that have had their plan get no second one, though it was discarded, failed or was undone. */
async function wasPlanned(sourceId: string, workspaceId: string, names: string[]): Promise<boolean> {
  const reads = await db().outputRead.findMany({
    where: { sourceId, run: { workspaceId, planOnly: false, OR: [{ digest: { not: null } }, { createdById: null }] } },
    include: { run: true },
    orderBy: { run: { number: "desc" } },
    take: MOST_LOOKED_AT,
  });
  const latest = reads.find(
    (read) => plansFiles(read.run) && names.every((name) => read.names?.includes(name) ?? true),
  );
  return !!latest && (await changedSince(db(), { ...latest, names }, workspaceId))?.length === 0;
}

async function unplannedChanges(workspaceId: string): Promise<string[]> {
  const names = new Set<string>();
  for (const read of await db().outputRead.findMany({ where: { isCurrent: true, run: { workspaceId } } })) {
    const changed = (await changedSince(db(), read, workspaceId)) ?? [];
    if (changed.length > 0 && !(await wasPlanned(read.sourceId, workspaceId, changed)))
      changed.forEach((name) => names.add(name));
  }
  return [...names].sort();
}

/** The last apply, or a later run whose files turned out to match it. */
async function standingRun(workspace: Workspace): Promise<Run | undefined> {
  const applied = await findLastApplied(workspace);
  const matching = await db().run.findMany({
    where: { workspaceId: workspace.id, status: "unchanged", revision: { gt: applied?.revision ?? -1 } },
    orderBy: { number: "desc" },
    take: MOST_LOOKED_AT,
  });
  return matching.find(plansFiles) ?? applied;
}

/** A commit that no one has applied or discarded is what the workspace is to become, and keeps its authors and its requests for changes. */
async function pendingCommit(workspace: Workspace, standing: Run): Promise<NewRun | undefined> {
  const connection = await db().gitConnection.findUnique({ where: { workspaceId: workspace.id } });
  if (!connection?.uploadId || connection.uploadId === standing.uploadId) return undefined;
  const wanted = await branchRun(await authorize(plandock, "workspace.plan", { workspace: workspace.name }));
  const isPending = await db().run.count({
    where: {
      id: wanted.basedOnId ?? "",
      uploadId: connection.uploadId,
      status: { in: ["stale", "failed"] },
      version: null,
    },
  });
  return isPending ? wanted : undefined;
}

async function planStanding(workspace: Workspace, standing: Run, message: string, transact: Transact): Promise<Run> {
  const grant = await authorize(plandock, "workspace.plan", { workspace: workspace.name });
  const commit = await pendingCommit(workspace, standing);
  const wanted = commit ?? runLike(standing, { commit: standing.commit ?? undefined });
  const rest = commit
    ? "the branch's last commit, which has not been applied"
    : !describesState(standing) && `whatever run ${standing.number} left unapplied`;
  return createRun(grant, { ...wanted, message }, (insert) =>
    transact(async (tx) => {
      const run = await insert(tx);
      if (rest) await tell(tx, run.id, `This plan also has ${rest}.`);
      return run;
    }),
  );
}

async function replan(lease: Lease, workspace: Workspace): Promise<void> {
  const transact: Transact = (insert) =>
    underLease(lease, async (tx) => {
      const { id, revision, runCount } = workspace;
      const isSame = await tx.workspace.count({ where: { id, revision, runCount, applyingRunId: null } });
      if (!isSame) throw new Overtaken();
      const run = await insert(tx);
      workspace = { ...workspace, runCount: run.number };
      return run;
    });
  async function attempt(base: Run, create: () => Promise<Run>): Promise<void> {
    await create().catch(async (error: unknown) => {
      if (!(error instanceof Refusal)) throw error;
      const note = `Outputs that it reads have changed, but it could not be planned again. ${error.message}`;
      await underLease(lease, (tx) => tell(tx, base.id, note));
    });
  }

  for (const run of await staleRuns(workspace))
    await attempt(run, async () => planAgain(await authorize(plandock, "run.plan-again", { runId: run.id }), transact));
  const changed = (await hasOpenPlan(workspace.id)) ? [] : await unplannedChanges(workspace.id);
  const standing = changed.length > 0 && (await standingRun(workspace));
  if (standing)
    await attempt(standing, () => planStanding(workspace, standing, `Follow ${outputsPhrase(changed)}`, transact));
}

/** The work of a `replan` job. Doing it twice makes no run twice. An archived workspace waits until it is brought back. */
export async function replanReader(lease: Lease): Promise<void> {
  const workspace = await db().workspace.findUniqueOrThrow({ where: { id: lease.readerId! } });
  try {
    if (!workspace.archived) await replan(lease, workspace);
  } catch (error) {
    if (error instanceof Overtaken) return releaseLease(lease);
    throw error;
  }
  await underLease(lease, async (tx) => {
    const where = { awaitsReplan: true, run: { workspaceId: workspace.id } };
    await tx.outputRead.updateMany({ where, data: { awaitsReplan: false } });
    await tx.queuedJob.delete({ where: { id: lease.id } });
  });
}
