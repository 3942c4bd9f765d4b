import type { Restore } from "@/lib/jobs/snapshots";
import type { Grant } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import type { Run } from "@/lib/server/database/generated/client";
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
  return createRun(grant, runLike(base, { message: `Restore ${restore.address} from a snapshot`, operation }));
}

/** For each volume of a version: the last snapshot from that version's time, or else the first one since. */
export async function snapshotsForRevert(
  { workspace }: Grant<"workspace.read" | "workspace.plan">,
  serial: number,
): Promise<Readonly<SnapshotView & { isGone: boolean }>[]> {
  const workspaceId = workspace.id;
  const [own, next] = await db().stateVersion.findMany({
    where: { workspaceId, serial: { gte: serial } },
    orderBy: { serial: "asc" },
    take: 2,
  });
  if (!next) return [];
  const since = await findSnapshots({ workspaceId, status: "ready", createdAt: { gt: own.createdAt } });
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
    const nearest = all.find(({ createdAt }) => new Date(createdAt) <= next.createdAt) ?? all.at(-1)!;
    return { ...nearest, isGone: !today.some((one) => one.key === key) };
  });
}
