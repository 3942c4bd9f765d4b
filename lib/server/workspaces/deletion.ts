import { setTimeout as sleep } from "node:timers/promises";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { batches } from "@/lib/server/database/batches";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { Workspace } from "@/lib/server/database/generated/client";
import { RETRY_MS } from "@/lib/server/database/sqlite";
import { Refusal, refuse } from "@/lib/server/errors";
import { restartPolling } from "@/lib/server/git/polling";
import { AT_WORK } from "@/lib/server/runs/listing";
import { settings } from "@/lib/server/settings";
import { unsealJson } from "@/lib/server/storage/vault";

const RUNS_IN_A_STEP = 20;

type Admin = Grant<"workspace.settings">;

async function whyNotEmpty(tx: Transaction, workspaceId: string): Promise<string | undefined> {
  const { applyingRunId, sealedIntents } = await tx.workspace.findUniqueOrThrow({ where: { id: workspaceId } });
  if (await tx.resourceRevision.count({ where: { workspaceId, untilSerial: null } }))
    return "Its state has resources. Destroy them first.";
  if (applyingRunId || (await tx.run.count({ where: { workspaceId, status: { in: [...AT_WORK] } } })))
    return "One of its runs is at work. Wait until that has ended.";
  if (sealedIntents && unsealJson<string[]>(sealedIntents).length > 0)
    return "An apply was cut off, and may have made objects that state lacks. Plan and apply a destroy first.";
  const onHost = {
    OR: [{ status: { in: ["queued" as const, "taking" as const, "ready" as const] } }, { job: { isNot: null } }],
  };
  if (await tx.snapshot.count({ where: { workspaceId, ...onHost } }))
    return "It has snapshots on a host. Delete them first, or wait until they expire.";
  if (await tx.outputShare.count({ where: { sourceId: workspaceId } }))
    return "It shares its outputs. Stop sharing them first.";
}

/** Undefined if it can be deleted now. */
export const whyCannotDelete = ({ workspace }: Admin): Promise<string | undefined> => whyNotEmpty(db(), workspace.id);

/** Prisma's own join would look at every row of each table. */
async function deleteRowsOf(tx: Transaction, runIds: readonly string[], tables: readonly string[]): Promise<void> {
  const places = runIds.map((_, index) => (settings().databaseUrl ? `$${index + 1}` : "?"));
  for (const table of tables)
    await tx.$executeRawUnsafe(`DELETE FROM "${table}" WHERE "runId" IN (${places})`, ...runIds);
}

/** The tables that hold most of a run's bytes, and that it can be read without. */
const BULK = ["RunEvent", "Comment", "KeptChanges", "Sighting"];
const REST = ["Approval", "Objection", "JournalEntry", "FullPlan", "OutputRead", "PolicyException"];

async function requireDeletable(tx: Transaction, id: string, confirmation: string): Promise<Workspace> {
  const workspace =
    (await tx.workspace.findUnique({ where: { id } })) ?? refuse("not-found", "There is no such workspace.");
  if (confirmation !== workspace.name) throw new Refusal("invalid", `Type ${workspace.name} to delete it.`, "name");
  const whyNot = await whyNotEmpty(tx, id);
  return whyNot ? refuse("conflict", whyNot) : workspace;
}

/**
 * Deletes the runs that came to nothing, and the logs of the others, a few at a time. If that stops halfway, what is left is
 * an archived workspace with all of its state history, which can be deleted again.
 */
async function deleteBulk(grant: Admin, confirmation: string, runIds: readonly string[]): Promise<void> {
  for (let start = 0; start < runIds.length; start += RUNS_IN_A_STEP) {
    const some = runIds.slice(start, start + RUNS_IN_A_STEP);
    await transaction(async (tx) => {
      const { id, archived } = await requireDeletable(tx, grant.workspace.id, confirmation);
      if (!archived) {
        if (start > 0) refuse("conflict", "Someone has brought the workspace back while it was being deleted.");
        await tx.workspace.update({ where: { id }, data: { archived: true } });
        await audit(tx, grant, "workspace.archive", "to delete it");
      }
      await deleteRowsOf(tx, some, BULK);
      const unapplied = await tx.run.findMany({
        where: {
          id: { in: some },
          status: { in: ["failed", "discarded", "stale", "canceled", "previewed"] },
          version: null,
          snapshots: { none: {} },
          imageUpdates: { none: {} },
        },
        select: { id: true },
      });
      const ids = unapplied.map((run) => run.id);
      if (ids.length > 0) await deleteRowsOf(tx, ids, REST);
      await tx.run.deleteMany({ where: { id: { in: ids } } });
    });
    await sleep(RETRY_MS);
  }
}

/** Newest first, as a run needs only earlier ones. */
async function runIdsOf(tx: Transaction, workspaceId: string): Promise<string[]> {
  const runs = await tx.run.findMany({ where: { workspaceId }, select: { id: true }, orderBy: { number: "desc" } });
  return runs.map(({ id }) => id);
}

async function deleteRuns(tx: Transaction, workspaceId: string): Promise<void> {
  const own = { where: { workspaceId } };
  for (const batch of batches(await runIdsOf(tx, workspaceId))) await deleteRowsOf(tx, batch, [...BULK, ...REST]);
  await tx.snapshot.deleteMany(own);
  await tx.imageUpdate.deleteMany(own);
  await tx.policyException.deleteMany(own);
  await tx.stateVersion.deleteMany(own);
  await tx.run.deleteMany(own);
  await tx.upload.deleteMany(own);
}

/** Deletes an empty workspace, with its runs and its history. The audit log keeps its rows, and retention frees its blobs. */
export async function deleteWorkspace(grant: Admin, confirmation: string): Promise<void> {
  const workspaceId = grant.workspace.id;
  const [own, scoped] = [{ where: { workspaceId } }, { where: { scope: `workspace:${workspaceId}` } }];
  const runIds = await runIdsOf(db(), workspaceId);
  const runs = runIds.length;
  if (runs > RUNS_IN_A_STEP) await deleteBulk(grant, confirmation, runIds);
  return transaction(async (tx) => {
    const workspace = await requireDeletable(tx, workspaceId, confirmation);
    const git = await tx.gitConnection.findUnique({ ...own, include: { repository: true } });
    await deleteRuns(tx, workspaceId);
    await tx.gitConnection.deleteMany(own);
    if (git) await restartPolling(tx, git.repository);
    await tx.outputRead.deleteMany({ where: { sourceId: workspaceId } });
    await tx.outputShare.deleteMany({ where: { readerId: workspaceId } });
    // A target that was left without its workspace would hear of all the others.
    await tx.webhook.deleteMany(own);
    await tx.policyBreach.deleteMany(own);
    await tx.builtInLevels.deleteMany(scoped);
    await tx.freeze.deleteMany(scoped);
    const tables: { deleteMany(query: typeof own): Promise<unknown> }[] = [
      ...[tx.member, tx.variable, tx.sharedEdit, tx.environmentVariable, tx.savedDraft, tx.stateAlias, tx.policyCheck],
      ...[tx.resourceRevision, tx.holding, tx.address, tx.driftCheck, tx.workload, tx.healthChange, tx.uncheckedImage],
    ];
    for (const table of tables) await table.deleteMany(own);
    await tx.workspace.delete({ where: { id: workspaceId } });
    await audit(tx, { ...grant, workspace }, "workspace.delete", `${runs} ${runs === 1 ? "run" : "runs"}`);
  });
}
