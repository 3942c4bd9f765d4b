import type { Restore } from "@/lib/jobs/snapshots";
import type { Grant } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import type { Run } from "@/lib/server/database/generated/client";
import { describesState, optionsToReapply } from "@/lib/server/history/reapply";
import { heldBy } from "@/lib/server/history/store";
import { lastApplied } from "@/lib/server/history/versions";
import { createRun, runLike } from "@/lib/server/runs/create";
import { refusePlaceholder } from "@/lib/server/state-edits/placeholder";
import { findSnapshots, type SnapshotView } from "./snapshots";

/** A run of the last applied files, which makes the volume anew from the snapshot. */
export async function restoreSnapshot(grant: Grant<"workspace.plan">, restore: Restore): Promise<Run> {
  const base = await lastApplied(grant.workspace);
  await refusePlaceholder(base);
  const operation = { kind: "restore", restores: [restore] } as const;
  // A volume that state has lost is made from the files, with whatever else was lost along with it.
  const where = { workspaceId: grant.workspace.id, key: restore.address, untilSerial: null };
  const options = optionsToReapply(describesState(base) || (await db().resourceRevision.count({ where })) === 0);
  return createRun(
    grant,
    runLike(base, {
      message: `Restore ${restore.address} from a snapshot`,
      commit: base.commit ?? undefined,
      options,
      operation,
    }),
  );
}

/** `serial` is that of the version whose data it holds. `isGone` if state has no such volume now. */
export type OfferedSnapshot = Readonly<SnapshotView & { serial: number; isGone: boolean }>;

/** The snapshots of what a version and the later ones ran on, newest first. */
async function snapshotsSince(workspaceId: string, serial: number): Promise<Omit<OfferedSnapshot, "isGone">[]> {
  const versions = await db().stateVersion.findMany({
    where: { workspaceId, serial: { gte: serial } },
    select: { serial: true, createdAt: true },
    orderBy: { serial: "asc" },
  });
  if (versions.length < 2) return [];
  const where = {
    workspaceId,
    status: "ready",
    reason: { not: "undone" },
    createdAt: { gt: versions[0].createdAt },
  } as const;
  const ofDeposed = await db().snapshot.findMany({ where: { ...where, wasDeposed: true }, select: { id: true } });
  const found = [];
  for (const snapshot of await findSnapshots(where)) {
    const { serial } = versions.findLast(({ createdAt }) => createdAt < new Date(snapshot.createdAt))!;
    // A volume that was deposed in that version already, as an undo leaves one, is not the one that it ran on.
    const leftover = { ...heldBy(workspaceId, serial), key: { startsWith: `${snapshot.address} (deposed` } };
    if (ofDeposed.some(({ id }) => id === snapshot.id) && (await db().resourceRevision.count({ where: leftover })))
      continue;
    found.push({ ...snapshot, serial });
  }
  return found;
}

/** For each volume of a version: the last snapshot from that version's time, or else the first one since. */
export async function snapshotsForRevert(
  { workspace: { id: workspaceId } }: Grant<"workspace.read" | "workspace.plan">,
  serial: number,
): Promise<OfferedSnapshot[]> {
  const since = await snapshotsSince(workspaceId, serial);
  if (since.length === 0) return [];
  const volumes = await db().resourceRevision.findMany({
    where: {
      ...heldBy(workspaceId, serial),
      key: { in: since.map(({ address }) => address) },
      objectId: "docker_volume",
    },
  });
  const today = await db().resourceRevision.findMany({
    where: { workspaceId, key: { in: volumes.map(({ key }) => key) }, untilSerial: null },
  });
  return volumes.map(({ key }) => {
    const all = since.filter(({ address }) => address === key);
    const nearest = all.find((one) => one.serial === serial) ?? all.at(-1)!;
    return { ...nearest, isGone: !today.some((one) => one.key === key) };
  });
}
