import { groupBy } from "@/lib/collections/maps";
import { type Grant, visibleTo } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { troubled } from "@/lib/server/health/health";
import { type HostHealth, listHostHealth } from "@/lib/server/health/hosts";

/** `problems` counts its containers on this host that have one. */
export type Tenant = Readonly<{ name: string; problems: number }>;

export type HostRow = HostHealth & Readonly<{ containers: number; workspaces: readonly Tenant[] }>;

/** Hosts that do not answer come first, and so do workspaces with a problem. It counts only what the reader may see. */
export async function hostRows(grant: Grant<"server.read">): Promise<HostRow[]> {
  const workspace = visibleTo(grant.actor);
  const workspaces = await db().workspace.findMany({
    where: workspace,
    select: { id: true, name: true, hostId: true, otherHosts: { select: { id: true } } },
    orderBy: { name: "asc" },
  });
  const totals = await db().workload.groupBy({ by: "hostId", where: { workspace }, _count: true });
  const unwell = await db().workload.groupBy({
    by: ["hostId", "workspaceId"],
    where: { ...troubled, workspace },
    _count: true,
  });
  const problemsAt = new Map(unwell.map(({ hostId, workspaceId, _count }) => [hostId + workspaceId, _count]));
  const uses = workspaces.flatMap(({ id, name, hostId, otherHosts }) =>
    Array.from(new Set([hostId, ...otherHosts.map((host) => host.id)]), (used) => ({ used, id, name })),
  );
  const usesOf = groupBy(uses, ({ used }) => used);
  return (await listHostHealth(grant))
    .sort((one, other) => +(one.reachability === "reachable") - +(other.reachability === "reachable"))
    .map((host) => ({
      ...host,
      containers: totals.find(({ hostId }) => hostId === host.id)?._count ?? 0,
      workspaces: (usesOf.get(host.id) ?? [])
        .map(({ id, name }) => ({ name, problems: problemsAt.get(host.id + id) ?? 0 }))
        .sort((one, other) => other.problems - one.problems),
    }));
}
