import type { FromHost } from "@/lib/jobs/hosts";
import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction } from "@/lib/server/database/client";
import type { Prisma, Snapshot } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { type Page, pageQuery } from "@/lib/server/paging";
import { ask } from "@/lib/server/queue/questions";
import { refuseIfArchived } from "@/lib/server/runs/create";
import type { RunLink } from "@/lib/server/runs/lineage";
import { insertSnapshot, putOff } from "./records";
import { restoresOf } from "./restores";
import { findVolume } from "./volumes";

export type SnapshotView = Readonly<
  Pick<Snapshot, "id" | "address" | "status" | "reason" | "bytes" | "askedBy" | "failure"> & {
    createdAt: string;
    expiresAt: string | null;
    run: RunLink | null;
  }
>;

/** Newest first. */
export async function findSnapshots(
  where: Prisma.SnapshotWhereInput & Readonly<{ workspaceId: string }>,
  page?: Page,
): Promise<SnapshotView[]> {
  const rows = await db().snapshot.findMany({
    where,
    omit: { workspaceId: true, hostId: true, runId: true, wasDeposed: true },
    include: { run: { select: { id: true, number: true } } },
    orderBy: { createdAt: "desc" },
    ...pageQuery(page),
  });
  return rows.map((row) => ({
    ...row,
    createdAt: row.createdAt.toISOString(),
    expiresAt: row.expiresAt?.toISOString() ?? null,
  }));
}

/** Those that there are or soon will be, and for a day those that a person asked for in vain. */
export const listSnapshots = (
  { workspace }: Grant<"workspace.read">,
  { address, page }: Readonly<{ address?: string; page?: Page }> = {},
): Promise<SnapshotView[]> =>
  findSnapshots(
    {
      workspaceId: workspace.id,
      address,
      OR: [
        { status: { in: ["queued", "taking", "ready"] } },
        { status: "failed", createdAt: { gt: new Date(Date.now() - 86_400_000) } },
      ],
    },
    page,
  );

/** The volume's users keep running. A worker takes it once no apply of the workspace is under way. */
export async function requestSnapshot(
  grant: Grant<"workspace.snapshot">,
  address: string,
): Promise<Pick<Snapshot, "id">> {
  const { workspace, actor } = grant;
  refuseIfArchived(workspace);
  const { hostId } = await findVolume(workspace, address);
  return transaction(async (tx) => {
    const wanted = { workspaceId: workspace.id, status: "queued" } as const;
    if (await tx.snapshot.count({ where: { ...wanted, address } }))
      refuse("conflict", "A snapshot of this volume is already being taken.");
    const { id } = await insertSnapshot(tx, { ...wanted, hostId, key: address, reason: "asked", askedBy: actor.email });
    await audit(tx, grant, "snapshot.take", address);
    return { id };
  });
}

/** A worker removes it from its host once no apply of the workspace is under way. */
export function deleteSnapshot(grant: Grant<"workspace.snapshot">, id: string): Promise<void> {
  const workspaceId = grant.workspace.id;
  return transaction(async (tx) => {
    const { address, runId } =
      (await tx.snapshot.findFirst({ where: { id, workspaceId, status: "ready" } })) ??
      refuse("not-found", "This workspace has no such snapshot. It may have expired, or been deleted.");
    const open = await tx.run.findMany({
      where: { workspaceId, status: { in: ["queued", "planning", "planned", "applying", "stopping"] } },
      select: { id: true, number: true, operation: true },
    });
    for (const run of open) {
      if (run.id === runId)
        refuse("conflict", `Run ${run.number} needs this snapshot if it is undone. Wait until it ends.`);
      if (restoresOf(run.operation).some(({ snapshotId }) => snapshotId === id))
        refuse("conflict", `Run ${run.number} restores this snapshot. Discard that run, or wait until it ends.`);
    }
    await tx.snapshot.update({ where: { id }, data: { status: "deleted" } });
    await putOff(tx, id, null);
    await audit(tx, grant, "snapshot.delete", `${address}, snapshot ${id}`);
  });
}

/** In bytes. Null if the host does not have the volume, or cannot measure it. */
export async function volumeSize(
  { workspace }: Grant<"workspace.read">,
  address: string,
): Promise<FromHost<number | null>> {
  const volume = await findVolume(workspace, address);
  return ask("volumeSize", volume, volume.hostId);
}
