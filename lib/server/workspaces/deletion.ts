import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import { Refusal, refuse } from "@/lib/server/errors";
import { restartPolling } from "@/lib/server/git/polling";
import { AT_WORK } from "@/lib/server/runs/listing";
import { settings } from "@/lib/server/settings";
import { unsealJson } from "@/lib/server/storage/vault";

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

async function deleteRuns(tx: Transaction, workspaceId: string): Promise<number> {
  const own = { where: { workspaceId } };
  const place = settings().databaseUrl ? "$1" : "?";
  // Prisma's own join would look at every row of each table.
  for (const table of [
    "RunEvent",
    "Comment",
    "Approval",
    "Objection",
    "JournalEntry",
    "FullPlan",
    "KeptChanges",
    "OutputRead",
    "Sighting",
  ])
    await tx.$executeRawUnsafe(
      `DELETE FROM "${table}" WHERE "runId" IN (SELECT "id" FROM "Run" WHERE "workspaceId" = ${place})`,
      workspaceId,
    );
  await tx.snapshot.deleteMany(own);
  await tx.imageUpdate.deleteMany(own);
  await tx.policyException.deleteMany(own);
  await tx.stateVersion.deleteMany(own);
  const { count } = await tx.run.deleteMany(own);
  await tx.upload.deleteMany(own);
  return count;
}

/** Deletes an empty workspace, with its runs and its history. The audit log keeps its rows, and retention frees its blobs. */
export function deleteWorkspace(grant: Admin, confirmation: string): Promise<void> {
  const workspaceId = grant.workspace.id;
  const [own, scoped] = [{ where: { workspaceId } }, { where: { scope: `workspace:${workspaceId}` } }];
  return transaction(async (tx) => {
    const workspace =
      (await tx.workspace.findUnique({
        where: { id: workspaceId },
        include: { git: { include: { repository: true } } },
      })) ?? refuse("not-found", "There is no such workspace.");
    if (confirmation !== workspace.name) throw new Refusal("invalid", `Type ${workspace.name} to delete it.`, "name");
    const whyNot = await whyNotEmpty(tx, workspaceId);
    if (whyNot) refuse("conflict", whyNot);

    const runs = await deleteRuns(tx, workspaceId);
    await tx.gitConnection.deleteMany(own);
    if (workspace.git) await restartPolling(tx, workspace.git.repository);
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
