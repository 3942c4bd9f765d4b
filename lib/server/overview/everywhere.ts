// A page of the containers of every workspace that a reader may see. The database does what `selectContainers` does for one workspace.
import { type Grant, visibleInSql, visibleTo } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { allOf, contains, countRows, empty, fieldOfItem, join, raw, type Sql, sql } from "@/lib/server/database/sql";
import { type ContainerHealth, readContainers } from "@/lib/server/health/health";
import { listHostHealth } from "@/lib/server/health/hosts";
import { among } from "@/lib/server/health/names";
import { type Page, PAGE_SIZE } from "@/lib/server/paging";
import type { ContainerQuery, SortKey } from "./containers";

/** `count` is of those that match, and `total` of all. */
export type Everywhere = Readonly<{
  rows: readonly ContainerHealth[];
  hasMore: boolean;
  count: number;
  total: number;
  hosts: readonly string[];
}>;

type Place = Readonly<{ workspaceId: string; workspace: string; key: string; count: bigint }>;

// Below, `w` is a workspace, `l` its workload, and `a` that workload's address in the search index.

function factAt(index: number, label: "name" | "image"): Sql {
  const field = (name: string): Sql => fieldOfItem(sql`a."facts"`, index, name);
  return sql`CASE WHEN ${field("label")} = ${label} THEN ${field("text")} END`;
}

/** `searchFacts` puts the one name first, if there is any, and then the image. */
const name = (): Sql => sql`lower(coalesce(${factAt(0, "name")}, l."key"))`;
const image = (): Sql => sql`lower(coalesce(${factAt(0, "image")}, ${factAt(1, "image")}, ''))`;

const problem = sql`CASE WHEN NOT l."outdated" THEN l."problem" END`;
const health = sql`CASE WHEN NOT l."outdated" THEN l."health" END`;

function hasHealth(wanted: NonNullable<ContainerQuery["health"]>, isStale: Sql): Sql {
  if (wanted === "problem") return sql`${problem} IS NOT NULL`;
  if (wanted === "stale") return isStale;
  return wanted === "well" ? sql`${problem} IS NULL AND NOT ${isStale}` : sql`${problem} = ${wanted}`;
}

const sortValues = (isStale: Sql): Record<SortKey, Sql> => ({
  health: sql`CASE WHEN ${problem} IS NOT NULL THEN 0 WHEN ${isStale} THEN 1 ELSE 2 END`,
  name: name(),
  workspace: sql`w."sortName"`,
  host: sql`coalesce((SELECT lower("name") FROM "Host" WHERE "id" = l."hostId"), '')`,
  image: image(),
  uptime: sql`coalesce(CASE WHEN ${health} ->> 'state' = 'running' THEN l."health" ->> 'startedAt' END, '9999')`,
  restarts: sql`-coalesce(CAST(${health} ->> 'restarts' AS INTEGER), 0)`,
});

/** A number at the end of a text counts as one, so that web-2 is before web-10. */
function orderOf(sort: SortKey, isReversed: boolean): Sql {
  const isText = ["name", "host", "image"].includes(sort);
  const keys = [...(isText ? [`rtrim("value", '0123456789')`, `length("value")`] : []), `"value"`];
  return raw(keys.map((key) => `${key} ${isReversed === (sort === "uptime") ? "ASC" : "DESC"}`).join(", "));
}

export async function listEverywhere(
  grant: Grant<"server.read">,
  { sort = "health", ...query }: ContainerQuery,
  page: Page,
): Promise<Everywhere> {
  const hosts = await listHostHealth(grant);
  const reachable = hosts.flatMap(({ id, reachability }) => (reachability === "reachable" ? id : []));
  const isStale = sql`(l."unreadable" OR coalesce(l."hostId", '') NOT IN (${join(["none", ...reachable])}))`;
  const part = query.image?.trim().toLowerCase();
  const filters = [
    !!query.workspace && sql`w."name" = ${query.workspace}`,
    !!query.host && sql`l."hostId" IN (SELECT "id" FROM "Host" WHERE "name" = ${query.host})`,
    query.health && hasHealth(query.health, isStale),
    !!part && contains(image(), part),
  ];
  const workloads = (conditions: typeof filters, hasNames: boolean): Sql => sql`
    FROM "Workspace" w CROSS JOIN "Workload" l
    ${hasNames ? sql`LEFT JOIN "Address" a ON a."workspaceId" = l."workspaceId" AND a."key" = l."key"` : empty}
    WHERE l."workspaceId" = w."id" AND ${allOf([visibleInSql(grant.actor), ...conditions])}`;
  const matching = workloads(filters, !!part || sort === "name" || sort === "image");
  // Materialised, a row's filter and value are worked out once, for the count and for each key of the order.
  const places = await db().$queryRaw<Place[]>(sql`
    WITH matching AS MATERIALIZED (
      SELECT l."workspaceId", w."name" AS "workspace", l."key", ${sortValues(isStale)[sort]} AS "value" ${matching}
    )
    SELECT "workspaceId", "workspace", "key", (SELECT count(*) FROM matching) AS "count" FROM matching
    ORDER BY ${orderOf(sort, !!query.order)}, "workspace", rtrim("key", '0123456789]'), length("key"), "key"
    LIMIT ${PAGE_SIZE} OFFSET ${(page - 1) * PAGE_SIZE}`);
  const count = Number(places[0]?.count ?? (page > 1 ? await countRows(matching) : 0));
  const total = filters.some(Boolean) ? await countRows(workloads([], false)) : count;
  const found = await readContainers(visibleTo(grant.actor), among(places), {});
  return {
    rows: places.flatMap(({ workspace, key }) =>
      found.filter((one) => one.workspace === workspace && one.address === key),
    ),
    hasMore: count > page * PAGE_SIZE,
    count,
    total,
    hosts: hosts.map(({ name }) => name).sort(),
  };
}
