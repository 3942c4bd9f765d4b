import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { Workspace } from "@/lib/server/database/generated/client";
import { Refusal, refuse } from "@/lib/server/errors";
import { restartPolling } from "@/lib/server/git/polling";
import { letOthersIn } from "@/lib/server/pacing";
import { AT_WORK } from "@/lib/server/runs/listing";
import { unsealJson } from "@/lib/server/storage/vault";
import { sweepStep } from "./sweeping";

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

async function requireDeletable(tx: Transaction, id: string, confirmation: string): Promise<Workspace> {
  const workspace =
    (await tx.workspace.findUnique({ where: { id } })) ?? refuse("not-found", "There is no such workspace.");
  if (confirmation !== workspace.name) throw new Refusal("invalid", `Type ${workspace.name} to delete it.`, "name");
  const whyNot = await whyNotEmpty(tx, id);
  return whyNot ? refuse("conflict", whyNot) : workspace;
}

/** What people have set up, of which there is never much. */
async function deleteSettings(tx: Transaction, workspaceId: string): Promise<void> {
  const [own, scoped] = [{ where: { workspaceId } }, { where: { scope: `workspace:${workspaceId}` } }];
  await tx.outputShare.deleteMany({ where: { readerId: workspaceId } });
  // A target that was left without its workspace would hear of all the others.
  await tx.webhook.deleteMany(own);
  await tx.builtInLevels.deleteMany(scoped);
  await tx.freeze.deleteMany(scoped);
  const tables: { deleteMany(query: typeof own): Promise<unknown> }[] = [
    ...[tx.member, tx.variable, tx.sharedEdit, tx.environmentVariable, tx.savedDraft, tx.stateAlias, tx.policyCheck],
    ...[tx.holding, tx.driftCheck, tx.workload, tx.uncheckedImage],
  ];
  for (const table of tables) await table.deleteMany(own);
}

async function disconnectGit(tx: Transaction, workspaceId: string): Promise<void> {
  const git = await tx.gitConnection.findUnique({ where: { workspaceId }, include: { repository: true } });
  if (!git) return;
  await tx.gitConnection.delete({ where: { workspaceId } });
  await restartPolling(tx, git.repository);
}

/**
 * Deletes an empty workspace, with its runs and its history. The audit log keeps its rows, and retention frees its blobs. If that
 * takes several steps and stops halfway, what is left is an archived workspace with less history, which can be deleted again.
 */
export async function deleteWorkspace(grant: Admin, confirmation: string): Promise<void> {
  const { id } = grant.workspace;
  const runs = await db().run.count({ where: { workspaceId: id } });
  async function step(tx: Transaction, isFirst: boolean): Promise<boolean> {
    const workspace = await requireDeletable(tx, id, confirmation);
    if (!isFirst && !workspace.archived)
      refuse("conflict", "Someone has brought the workspace back while it was being deleted.");
    // A connection names an upload, so it goes before those do.
    await disconnectGit(tx, id);
    const isLast = await sweepStep(tx, workspace);
    if (isLast) {
      await deleteSettings(tx, id);
      await tx.workspace.delete({ where: { id } });
      await audit(tx, { ...grant, workspace }, "workspace.delete", `${runs} ${runs === 1 ? "run" : "runs"}`);
    } else if (isFirst) {
      // No plan that waits may be applied from now on, as a run whose objection held it back may go before it does.
      await tx.workspace.update({ where: { id }, data: { archived: true, revision: { increment: 1 } } });
      if (!workspace.archived) await audit(tx, grant, "workspace.archive", "to delete it");
    }
    return isLast;
  }
  for (let isFirst = true; !(await transaction((tx) => step(tx, isFirst))); isFirst = false) await letOthersIn();
}
