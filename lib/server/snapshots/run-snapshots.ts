import type { Grant } from "@/lib/server/access/authorize";
import { settings } from "@/lib/server/settings";
import { restoresOf } from "./restores";
import { findSnapshots, type SnapshotView } from "./snapshots";

export type RunSnapshotsView = Readonly<{
  days: number;
  taken: readonly SnapshotView[];
  /** `into` is the address of the volume that gets the data. */
  restored: readonly Readonly<SnapshotView & { into: string }>[];
}>;

export async function describeSnapshots({ run }: Grant<"run.read">): Promise<RunSnapshotsView> {
  const [{ workspaceId }, restores] = [run, restoresOf(run.operation)];
  const sources = await findSnapshots({ workspaceId, id: { in: restores.map(({ snapshotId }) => snapshotId) } });
  return {
    days: settings().snapshotDays,
    taken: await findSnapshots({ workspaceId, runId: run.id, status: { in: ["ready", "expired", "deleted"] } }),
    restored: restores.flatMap(({ snapshotId, address }) =>
      sources.flatMap((source) => (source.id === snapshotId ? { ...source, into: address } : [])),
    ),
  };
}
