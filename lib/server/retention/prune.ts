// Lets go of the files and events of old runs that were never applied. The blobs go later, in collect.ts.
import type { RunVariable } from "@/lib/jobs/inputs";
import { batches } from "@/lib/server/database/batches";
import { db, type Transaction } from "@/lib/server/database/client";
import { Prisma, type Run, type Upload } from "@/lib/server/database/generated/client";
import { walk } from "@/lib/server/database/walk";
import { contentOf } from "@/lib/server/drafts/saved";
import { unsealJson } from "@/lib/server/storage/vault";
import type { Step } from "./steps";

const RUNS_IN_A_STEP = 20;

/** A run with no changes is not among these: its files may be what a state version stands for. */
const endedBefore = (before: Date): Prisma.RunWhereInput => ({
  status: { in: ["failed", "discarded", "stale", "canceled", "previewed"] },
  updatedAt: { lt: before },
  prunedAt: null,
  // The worker reads such a run's files to redact it again.
  hasOldCopies: false,
  version: null,
  objections: { none: {} },
  snapshots: { none: {} },
  imageUpdates: { none: {} },
});

type Held = Set<string | null | undefined>;

/** The ids of the runs and uploads that a draft, the branch or an open pull request rests on. */
async function heldIn(tx: Transaction, workspaceId: string): Promise<Held> {
  const drafts = (await tx.savedDraft.findMany({ where: { workspaceId } })).map(contentOf);
  const select = { uploadId: true };
  const users = [
    ...drafts,
    ...(await tx.gitConnection.findMany({ where: { workspaceId }, select })),
    ...(await tx.preview.findMany({ where: { workspaceId, pullRequest: { isSettled: false } }, select })),
  ];
  return new Set([...users.map(({ uploadId }) => uploadId), ...drafts.map(({ basedOnId }) => basedOnId)]);
}

const columns = {
  id: true,
  number: true,
  kind: true,
  uploadId: true,
  basedOnId: true,
  approvedBy: true,
  sealedVariables: true,
} as const;

type Row = Pick<Run, keyof typeof columns>;

/** Planning on from a run reads the files of the runs that its values were typed in, to see which is newer. */
const numbersBehind = ({ sealedVariables }: Row): number[] =>
  unsealJson<RunVariable[]>(sealedVariables).flatMap(({ fromRun, keptOverRun }) =>
    [fromRun ?? [], keptOverRun ?? []].flat(),
  );

/** The newest run stays, as in a workspace that has applied nothing it has the only files. */
async function findPrunable(workspaceId: string, runCount: number, before: Date, inUse: Held): Promise<Row[]> {
  const held = new Set(inUse);
  const behind = new Set([runCount]);
  const prunable: Row[] = [];
  // Newest first, as a run needs only earlier ones.
  const runs = walk((last: Row | undefined, take) =>
    db().run.findMany({
      where: { workspaceId, prunedAt: null, number: { lt: last?.number } },
      select: columns,
      orderBy: { number: "desc" },
      take,
    }),
  );
  for await (const batch of runs) {
    const where = { id: { in: batch.map(({ id }) => id) }, ...endedBefore(before) };
    const old = new Set((await db().run.findMany({ where, select: { id: true } })).map(({ id }) => id));
    for (const run of batch) {
      // One that got through the gate may have touched a host, though it wrote no version.
      const isNeeded =
        run.approvedBy.length > 0 || behind.has(run.number) || held.has(run.id) || held.has(run.uploadId);
      if (old.has(run.id) && !isNeeded) {
        prunable.push(run);
        continue;
      }
      for (const number of numbersBehind(run)) behind.add(number);
      // A state that was moved in is compared with the files that it was copied beside.
      if (run.kind === "stateEdit") held.add(run.basedOnId);
    }
  }
  return prunable;
}

/** Its last status stays, which says how it ended, and so does the notice of a purge. */
async function pruneRun(tx: Transaction, { id: runId, updatedAt }: Pick<Run, "id" | "updatedAt">): Promise<void> {
  const events = await tx.runEvent.findMany({ where: { runId }, orderBy: { id: "asc" } });
  const ending = events.findLast(({ data }) => data.kind === "status");
  const kept = events.filter((event) => event === ending || event.data.kind === "purge");
  await tx.runEvent.deleteMany({ where: { runId, id: { notIn: kept.map(({ id }) => id) } } });
  await tx.keptChanges.deleteMany({ where: { runId } });
  const data = { prunedAt: new Date(), modules: Prisma.DbNull, externalHash: null, updatedAt };
  await tx.run.updateMany({ where: { id: runId }, data });
}

async function pruneRuns(workspaceId: string, runCount: number, before: Date, step: Step): Promise<number> {
  const wasHeld = await heldIn(db(), workspaceId);
  const prunable = await findPrunable(workspaceId, runCount, before, wasHeld);
  let count = 0;
  for (let start = 0; start < prunable.length; start += RUNS_IN_A_STEP) {
    const some = prunable.slice(start, start + RUNS_IN_A_STEP);
    count += await step(async (tx) => {
      // A run or a draft that has been made meanwhile may need any of them. The next clean-up will know.
      if (!(await tx.workspace.count({ where: { id: workspaceId, runCount } }))) return 0;
      if ([...(await heldIn(tx, workspaceId))].some((id) => !wasHeld.has(id))) return 0;
      const where = { id: { in: some.map(({ id }) => id) }, ...endedBefore(before) };
      const runs = await tx.run.findMany({ where, select: { id: true, updatedAt: true } });
      for (const run of runs) await pruneRun(tx, run);
      return runs.length;
    });
  }
  return count;
}

/** Also those that were never planned. An original stays while an edit of it does, for the patch between them. */
async function pruneUploads(workspaceId: string, before: Date, step: Step): Promise<void> {
  const unused = { purged: false, createdAt: { lt: before }, runs: { none: { prunedAt: null } } };
  for (const originalId of [{ not: null }, null]) {
    const found: Pick<Upload, "id">[] = await db().upload.findMany({
      where: { workspaceId, originalId, ...unused },
      select: { id: true },
    });
    for (const batch of batches(found.map(({ id }) => id)))
      await step(async (tx) => {
        const held = await heldIn(tx, workspaceId);
        const edits = await tx.upload.groupBy({
          by: "originalId",
          where: { originalId: { in: batch }, purged: false },
        });
        for (const edit of edits) held.add(edit.originalId);
        const where = { id: { in: batch.filter((id) => !held.has(id)) }, ...unused };
        await tx.upload.updateMany({ where, data: { purged: true, pruned: true } });
      });
  }
}

/** Prunes what ended before that time, and returns how many runs that was. */
export async function prune(before: Date, step: Step): Promise<number> {
  let count = 0;
  for (const { id, runCount } of await db().workspace.findMany({ select: { id: true, runCount: true } })) {
    if (await db().run.findFirst({ where: { workspaceId: id, ...endedBefore(before) }, select: { id: true } }))
      count += await pruneRuns(id, runCount, before, step);
    await pruneUploads(id, before, step);
  }
  return count;
}
