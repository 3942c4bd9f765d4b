// A page of the containers of every workspace that a reader may see.
import { type Grant, visibleTo } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import type { Prisma } from "@/lib/server/database/generated/client";
import { type ContainerHealth, readContainers, troubled } from "@/lib/server/health/health";
import { listHostHealth } from "@/lib/server/health/hosts";
import { type Page, PAGE_SIZE, takePage } from "@/lib/server/paging";
import { type ContainerQuery, selectContainers } from "./containers";

type Where = Prisma.WorkloadWhereInput;

/** `count` is of those that match, and `total` of all. */
export type Everywhere = Readonly<{
  rows: readonly ContainerHealth[];
  hasMore: boolean;
  count: number;
  total: number;
  hosts: readonly string[];
}>;

const untroubled: Where = { OR: [{ problem: null }, { outdated: true }] };

/** The conditions that sorting by health puts one after the other, or those of them that the filter leaves. */
function partsOf({ health }: ContainerQuery, reachable: string[]): Where[] {
  const stale = { OR: [{ unreadable: true }, { hostId: null }, { hostId: { notIn: reachable } }] };
  const well = { AND: [untroubled, { unreadable: false, hostId: { in: reachable } }] };
  if (!health) return [troubled, { AND: [untroubled, stale] }, well];
  if (health === "stale") return [{ AND: [troubled, stale] }, { AND: [untroubled, stale] }];
  return [health === "well" ? well : health === "problem" ? troubled : { ...troubled, problem: health }];
}

export async function listEverywhere(
  grant: Grant<"server.read">,
  query: ContainerQuery,
  page: Page,
): Promise<Everywhere> {
  const visible = visibleTo(grant.actor);
  const hosts = await listHostHealth(grant);
  const common = {
    total: await db().workload.count({ where: { workspace: visible } }),
    hosts: hosts.map(({ name }) => name).sort(),
  };
  const workspace = { ...visible, name: query.workspace || undefined };
  const onHost = query.host ? { host: { name: query.host } } : {};
  const reachable = hosts.flatMap(({ id, reachability }) => (reachability === "reachable" ? id : []));
  const parts = partsOf(query, reachable).map((part) => ({ AND: [part, onHost] }));

  // Names, images and uptimes have no column, so for another order, or an image, all that the other filters leave is read.
  if (query.image?.trim() || (query.sort ?? "health") !== "health") {
    const found = selectContainers(await readContainers(workspace, { OR: parts }), query);
    return { ...common, ...takePage(found, page), count: found.length };
  }

  const rows: ContainerHealth[] = [];
  let count = 0;
  for (const part of query.order ? parts.toReversed() : parts) {
    const size = await db().workload.count({ where: { ...part, workspace } });
    const [skip, take] = [Math.max(0, (page - 1) * PAGE_SIZE - count), PAGE_SIZE - rows.length];
    const orderBy = [{ workspace: { name: "asc" as const } }, { key: "asc" as const }];
    if (skip < size && take > 0) rows.push(...(await readContainers(workspace, part, { orderBy, skip, take })));
    count += size;
  }
  return { ...common, rows, count, hasMore: count > page * PAGE_SIZE };
}
