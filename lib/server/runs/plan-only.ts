import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Transaction } from "@/lib/server/database/client";
import type { GitConnection, Run, Upload } from "@/lib/server/database/generated/client";
import { plansEverything } from "@/lib/server/gate/authors";
import { changesOnlyState } from "@/lib/server/history/versions";
import { movedStatePath } from "@/lib/server/state-edits/placeholder";
import { type ManifestEntry, readManifest } from "@/lib/server/uploads/manifest";
import { kindIs, runKinds } from "./kinds";
import { advance } from "./status";

/** An upload may hold several configurations, so its id alone does not say what is planned. */
type Files = Readonly<{ upload: Upload; root: string; varFiles: readonly string[] }>;
type Wanted = Files & Readonly<{ base: Run | null; editsState: boolean }>;

const readsAlike = (a: Omit<Files, "upload">, b: Omit<Files, "upload">): boolean =>
  a.root === b.root && isDeepStrictEqual(a.varFiles, b.varFiles);

const isOfBranch = ({ uploadId, folder, varFiles }: GitConnection, files: Files): boolean =>
  files.upload.id === uploadId && readsAlike(files, { root: posix.join(folder, "."), varFiles });

/** A plan-only run may hold what no one has merged, so nothing that is made from it may be applied either. */
async function isFromPreview(tx: Transaction, { upload, base }: Wanted): Promise<boolean> {
  const ids = [upload.id, upload.originalId ?? upload.id];
  const where = { id: { in: ids }, runs: { some: { planOnly: true }, none: { planOnly: false } } };
  return !!base?.planOnly || (await tx.upload.count({ where })) > 0;
}

/** The run whose files a move-in copied, if it changed nothing of them but the state file. */
async function copiedFrom(tx: Transaction, run: Run, upload: Upload): Promise<Files | undefined> {
  const path = movedStatePath(run.root);
  if (run.operation?.kind !== "move-in" || run.operation.path !== path || !run.basedOnId) return undefined;
  const base = await tx.run.findUnique({ where: { id: run.basedOnId }, include: { upload: true } });
  const restOf = async (one: Upload): Promise<ManifestEntry[]> =>
    (await readManifest(one, tx)).filter((entry) => entry.path !== path);
  if (!base || !readsAlike(base, run)) return undefined;
  return isDeepStrictEqual(await restOf(base.upload), await restOf(upload)) ? base : undefined;
}

/** Files that were applied here may be again, so that a revert, a repair and a destroy work. */
async function wasApplied(tx: Transaction, files: Files, beforeRun?: number): Promise<boolean> {
  const { upload, root } = files;
  const ended = [{ version: { isNot: null } }, { status: "unchanged" as const }];
  const found = await tx.run.findMany({ where: { uploadId: upload.id, root, number: { lt: beforeRun }, OR: ended } });
  for (const run of found.filter((one) => readsAlike(one, files))) {
    // No one approves a run with no changes, so it counts only if it looked at everything.
    if (!changesOnlyState(run) && (run.status !== "unchanged" || plansEverything(run.options))) return true;
    const original = run.status === "applied" && (await copiedFrom(tx, run, upload));
    if (original && (await wasApplied(tx, original, run.number))) return true;
  }
  return false;
}

/** Why a run must be plan-only, though that was not asked for. */
export async function whyOnlyPlanned(tx: Transaction, wanted: Wanted): Promise<string | undefined> {
  const { upload, editsState } = wanted;
  if (await isFromPreview(tx, wanted)) return "It is made from a plan-only run, so it is plan-only too.";
  const connection = await tx.gitConnection.findUnique({ where: { workspaceId: upload.workspaceId } });
  if (!connection || connection.allowsUploads || isOfBranch(connection, wanted)) return undefined;
  if (editsState || (await wasApplied(tx, wanted))) return undefined;
  if (upload.id === connection.uploadId)
    return `It is plan-only, as the branch ${connection.branch} is applied only with the folder and variable files of the workspace's Git settings.`;
  return `It is plan-only, as this workspace applies only what the branch ${connection.branch} has now.`;
}

/** Makes stale each open run that a connected workspace may no longer apply, and those of an earlier commit. Returns how many. */
export async function withdrawOffBranch(tx: Transaction, workspaceId: string, note: string): Promise<number> {
  const connection = await tx.gitConnection.findUniqueOrThrow({ where: { workspaceId } });
  const open = await tx.run.findMany({
    where: {
      workspaceId,
      planOnly: false,
      status: { in: ["queued", "planning", "planned"] },
      ...kindIs("plannedHere"),
    },
    include: { upload: true },
  });
  let count = 0;
  for (const run of open) {
    const isAllowed = connection.allowsUploads && (!run.upload.git || run.uploadId === connection.uploadId);
    if (isAllowed || isOfBranch(connection, run) || runKinds[run.kind].editsState) continue;
    if (await wasApplied(tx, run)) continue;
    await advance(tx, run, "supersede", { note });
    count++;
  }
  return count;
}
