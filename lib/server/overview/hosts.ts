import { type Grant, visibleTo } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import type { Prisma } from "@/lib/server/database/generated/client";
import { troubled } from "@/lib/server/health/health";
import { type HostHealth, listHostHealth } from "@/lib/server/health/hosts";
import { type Page, SHORT_PAGE_SIZE, splitPage } from "@/lib/server/paging";

const MOST_TENANTS = 15;

/** `problems` counts its containers on this host that have one. */
export type Tenant = Readonly<{ name: string; problems: number }>;

/** `workspaces` are the first few of `workspaceCount`. */
export type HostRow = HostHealth &
  Readonly<{ containers: number; workspaces: readonly Tenant[]; workspaceCount: number }>;

async function rowOf(host: HostHealth, visible: Prisma.WorkspaceWhereInput): Promise<HostRow> {
  const where = { AND: [visible, { OR: [{ hostId: host.id }, { otherHosts: { some: { id: host.id } } }] }] };
  const unwell = await db().workload.groupBy({
    by: "workspaceId",
    where: { ...troubled, hostId: host.id, workspace: visible },
    _count: true,
    orderBy: { _count: { workspaceId: "desc" } },
    take: MOST_TENANTS,
  });
  const problemsIn = new Map(unwell.map(({ workspaceId, _count }) => [workspaceId, _count]));
  const firstOf = (id: Prisma.StringFilter, take: number) =>
    db().workspace.findMany({
      where: { ...where, id },
      select: { id: true, name: true },
      orderBy: { sortName: "asc" },
      take,
    });
  const ids = [...problemsIn.keys()];
  const first = ids.length > 0 ? await firstOf({ in: ids }, MOST_TENANTS) : [];
  const tenants = [...first, ...(await firstOf({ notIn: ids }, MOST_TENANTS - first.length))];
  return {
    ...host,
    containers: await db().workload.count({ where: { hostId: host.id, workspace: visible } }),
    workspaces: tenants
      .map(({ id, name }) => ({ name, problems: problemsIn.get(id) ?? 0 }))
      .sort((one, other) => other.problems - one.problems),
    workspaceCount: tenants.length < MOST_TENANTS ? tenants.length : await db().workspace.count({ where }),
  };
}

/** Hosts that do not answer come first, and so do workspaces with a problem. It counts only what the reader may see. */
export async function hostRows(
  grant: Grant<"server.read">,
  page: Page,
): Promise<Readonly<{ rows: HostRow[]; hasMore: boolean }>> {
  const hosts = await listHostHealth(grant);
  hosts.sort((one, other) => +(one.reachability === "reachable") - +(other.reachability === "reachable"));
  const { rows, hasMore } = splitPage(hosts.slice((page - 1) * SHORT_PAGE_SIZE), SHORT_PAGE_SIZE);
  return { rows: await Promise.all(rows.map((host) => rowOf(host, visibleTo(grant.actor)))), hasMore };
}
