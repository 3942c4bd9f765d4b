import type { Grant } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import type { Transaction } from "@/lib/server/database/client";
import { editSetting } from "@/lib/server/editing";
import { refuse } from "@/lib/server/errors";
import { moveWorkloads } from "@/lib/server/health/workloads";
import { outdatePlans } from "@/lib/server/runs/status";
import { workspacePart } from "@/lib/server/workspaces/parts";
import { listFootprints, refuseStranding } from "./footprints";

type Admin = Grant<"workspace.settings">;

async function moveWorkspace(tx: Transaction, id: string, hostId: string): Promise<void> {
  const { applyingRunId } = await tx.workspace.update({ where: { id }, data: { hostId } });
  if (applyingRunId) refuse("conflict", "A run is applying. Change the host when that has ended.");
  await outdatePlans(tx, id, "the workspace's host changed");
  await moveWorkloads(tx, id, hostId);
}

/** Workspaces made before there was any host get the first one. */
export async function adoptHostless(tx: Transaction, hostId: string): Promise<void> {
  for (const { id } of await tx.workspace.findMany({ where: { hostId: null, applyingRunId: null } }))
    await moveWorkspace(tx, id, hostId);
}

export const footprintsOnOwnHost = async ({ workspace: { hostId, name } }: Admin): Promise<string[]> =>
  hostId ? listFootprints(hostId, [name]) : [];

export async function chooseHost(
  grant: Admin,
  { hostId, acceptsStranding }: Readonly<{ hostId: string; acceptsStranding: boolean }>,
): Promise<void> {
  const stranded = acceptsStranding ? [] : await footprintsOnOwnHost(grant);
  await editSetting(grant, workspacePart(grant.workspace, "host"), {
    async write(tx, old) {
      if (!(await tx.host.count({ where: { id: hostId } }))) refuse("outdated", "That host has been removed.");
      if (old.hostId === hostId) return;
      refuseStranding(stranded);
      await moveWorkspace(tx, old.id, hostId);
    },
    async onChange(tx) {
      await audit(tx, grant, "workspace.host", (await tx.host.findUniqueOrThrow({ where: { id: hostId } })).name);
    },
  });
}
