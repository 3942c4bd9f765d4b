import type { UndoReport } from "@/lib/engine/release/undo-report";
import { listed } from "@/lib/review/findings/detector";
import { withoutValues } from "@/lib/review/masking";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { batches } from "@/lib/server/database/batches";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { Run, Workspace } from "@/lib/server/database/generated/client";
import { purgeDrafts } from "@/lib/server/drafts/saved";
import { refuse } from "@/lib/server/errors";
import { findLastApplied } from "@/lib/server/history/versions";
import { collectAtOnce } from "@/lib/server/retention/collect";
import { recordEvents } from "@/lib/server/runs/events";
import { inputsOf } from "@/lib/server/runs/inputs";
import { advance, hasEnded } from "@/lib/server/runs/status";
import { deleteBlobs } from "@/lib/server/storage/blobs";
import { sealJson } from "@/lib/server/storage/vault";
import { deleteOldCopies, rewritePlan } from "./copies";
import { prunedButListed, purgeFiles } from "./purge-files";
import { purgeFromHistory } from "./purge-history";

const MOST_LISTED = 50;

/** Undefined if an admin can purge the run now. */
async function whyCannotPurge(workspace: Workspace, run: Run): Promise<string | undefined> {
  if (!hasEnded(run) && run.status !== "planned") return "This run is still at work. Wait until it has ended.";
  if ((await findLastApplied(workspace))?.id !== run.id) return undefined;
  return "These are the files and values that the workspace runs on. Apply a run without the secret first.";
}

/** The variables given to the run that other runs were given too, or inherited. */
async function sharedValues(tx: Transaction, run: Run): Promise<{ path: string; runs: number[] }[]> {
  const { variables } = inputsOf(run);
  const where = { workspaceId: run.workspaceId, id: { not: run.id } };
  const others = variables.length > 0 ? await tx.run.findMany({ where, orderBy: { number: "asc" } }) : [];
  const given = others.map((other) => ({ number: other.number, variables: inputsOf(other).variables }));
  return variables.flatMap(({ name, text }) => {
    const runs = given.filter(({ variables }) => variables.some((other) => other.name === name && other.text === text));
    return runs.length > 0 ? { path: `var.${name}`, runs: runs.map(({ number }) => number) } : [];
  });
}

/** What an undo left behind is told by its path, which is a value. */
const withoutPaths = (undo: UndoReport): UndoReport => ({
  ...undo,
  objects: undo.objects.map(({ left = "", text, ...rest }) => ({ ...rest, text: text.replace(left, "").trim() })),
});

async function purgeValues(tx: Transaction, run: Run): Promise<void> {
  const planHash = await rewritePlan(tx, run, withoutValues, "[]");
  const data = {
    planHash,
    externalHash: null,
    sealedVariables: sealJson([]),
    variableOrigins: [],
    summary: run.summary ? { ...run.summary, words: undefined } : undefined,
    artifacts: { images: [] },
    operation: run.operation?.kind === "promotion" ? { ...run.operation, images: [] } : undefined,
    undo: run.undo ? withoutPaths(run.undo) : undefined,
    findings: [],
    diagnostics: [],
  };
  await tx.run.update({ where: { id: run.id }, data });
  // The plans of later runs may hold the value too.
  await tx.keptChanges.deleteMany({ where: { run: { workspaceId: run.workspaceId } } });
  const { externalHash } = run;
  if (externalHash && (await tx.run.count({ where: { externalHash } })) === 0) await deleteBlobs(tx, [externalHash]);
  const events = await tx.runEvent.findMany({ where: { runId: run.id } });
  for (const batch of batches(events.filter(({ data }) => data.kind === "progress")))
    await tx.runEvent.deleteMany({ where: { id: { in: batch.map(({ id }) => id) } } });
}

/** A message that waits for its receiver has a plan's summary, which may quote the value in any of the workspace's runs. */
async function purgeMessages(tx: Transaction, workspace: string): Promise<void> {
  for (const { id, message } of await tx.queuedJob.findMany({ where: { kind: "delivery" } })) {
    if (!message || !("data" in message) || !("sentences" in message.data) || message.data.workspace !== workspace)
      continue;
    const data = { ...message.data, sentences: [] };
    await tx.queuedJob.update({ where: { id }, data: { message: { ...message, data } as typeof message } });
  }
}

/** The branch's files are not fetched again at once, as they may still hold the secret. */
async function purgeFromConnection(tx: Transaction, { workspaceId, uploadId }: Run): Promise<void> {
  if (await tx.run.count({ where: { uploadId, planOnly: false } })) return;
  const problem = "An admin purged the branch's files. Its next commit fetches them again, and so does Check now.";
  await tx.gitConnection.updateMany({ where: { workspaceId, uploadId }, data: { uploadId: null, problem } });
}

/** Erases a run's files and values, for a secret that was uploaded by mistake. Who did what to which address stays. */
export async function purgeRun(grant: Grant<"run.purge">): Promise<void> {
  const { workspace, actor } = grant;
  const whyNot = await whyCannotPurge(workspace, grant.run);
  if (whyNot) refuse("conflict", whyNot);
  const { purged, pruned } = await db().upload.findUniqueOrThrow({ where: { id: grant.run.uploadId } });
  // A pruned run still has its values.
  if (purged && !pruned) refuse("conflict", "This run has been purged already.");
  // History is purged first, because that reads the run's values, and can be done again if the rest fails.
  await purgeFromHistory(workspace, grant.run);
  // Nothing says any more which blobs were a pruned run's. Its lists of files are left for `purgeFiles` to read.
  if (grant.run.prunedAt) {
    const lists = (await prunedButListed(db(), grant.run.uploadId)).map(({ manifestHash }) => manifestHash);
    await collectAtOnce(grant.run.prunedAt, lists);
  }
  await transaction(async (tx) => {
    const run = await tx.run.findUniqueOrThrow({ where: { id: grant.run.id } });
    if (run.status !== grant.run.status || run.uploadId !== grant.run.uploadId)
      refuse("conflict", "This run has just changed. Reload to see how.");
    if (!hasEnded(run)) await advance(tx, run, "discard", { by: actor.email });
    const shared = [...(await sharedValues(tx, run)), ...(await purgeFiles(tx, run))];
    await purgeValues(tx, run);
    await purgeDrafts(tx, run);
    await purgeFromConnection(tx, run);
    await purgeMessages(tx, workspace.name);
    const elsewhere = shared
      .slice(0, MOST_LISTED)
      .map(({ path, runs }) => `${path} in ${runs.length > 1 ? "runs" : "run"} ${listed(runs.map(String))}`);
    if (shared.length > MOST_LISTED) elsewhere.push(`${shared.length - MOST_LISTED} more`);
    await recordEvents(tx, run.id, [{ kind: "purge", by: actor.email, elsewhere }]);
    await audit(tx, grant, "run.purge");
  });
  await deleteOldCopies();
}
