import type { Problem, PublishedPort } from "@/lib/providers/docker/health/health";
import type { SearchFact } from "@/lib/review/search-facts";
import { type Actor, type Grant, visibleInSql, visibleTo } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { allOf, empty, join, sql } from "@/lib/server/database/sql";
import { PAGE_SIZE, splitPage } from "@/lib/server/paging";
import { nameHas } from "@/lib/server/workspaces/sort-names";
import { isDown, livePorts, rankOf } from "./matching";
import { formatPort } from "./ports";
import { type Term, termsOf } from "./query";

const MOST_TERMS = 10;
const MOST_WORKSPACES = 5;

/** A "last port" is one that the container had when state was written, and does not hold now. */
export type HitFact = Readonly<{ label: SearchFact["label"] | "last port"; text: string }>;

export type Hit = Readonly<{
  workspace: string;
  key: string;
  facts: readonly HitFact[];
  problem: Problem | null;
  /** The first version without it. */
  goneAt: number | null;
  movedTo: string | null;
}>;

export type Found = Readonly<{ workspaces: readonly string[]; hits: readonly Hit[]; hasMore: boolean }>;

/** `facts` and `ports` are JSON. */
type Row = Omit<Hit, "facts"> & Readonly<{ facts: string; ports: string | null; isDown: boolean | bigint }>;

function factsOf(row: Row): readonly HitFact[] {
  const facts: SearchFact[] = JSON.parse(row.facts);
  if (row.isDown) return facts.map((fact) => (fact.label === "port" ? { ...fact, label: "last port" } : fact));
  if (!row.ports) return facts;
  const ports: PublishedPort[] = JSON.parse(row.ports);
  return [
    ...facts.filter(({ label }) => label !== "port" && label !== "id"),
    ...Array.from(new Set(ports.map(formatPort)), (text): HitFact => ({ label: "port", text })),
    ...facts.filter(({ label }) => label === "id"),
  ];
}

const withWorkload = sql`LEFT JOIN "Workload" l ON l."workspaceId" = a."workspaceId" AND l."key" = a."key" AND NOT l."outdated"`;

/** One row more than a page. Workloads are joined to the page alone, unless a term is a port. */
function findRows(actor: Actor, terms: readonly Term[]): Promise<Row[]> {
  const ranks = terms.filter(({ port, problem }) => port || problem).map(rankOf);
  const order = sql`ORDER BY "isGone", "rank", "goneAt" DESC, "workspace", a."key"`;
  return db().$queryRaw(sql`
    SELECT a."workspace", a."key", a."goneAt", a."movedTo", CAST(a."facts" AS TEXT) AS "facts",
      l."problem", CAST(${livePorts} AS TEXT) AS "ports", ${isDown} AS "isDown"
    FROM (
      SELECT a."workspaceId", w."name" AS "workspace", a."key" AS "key", a."goneAt", a."movedTo", a."facts",
        a."goneAt" IS NOT NULL AS "isGone", ${join([sql`0`, ...ranks], " + ")} AS "rank"
      FROM "Workspace" w CROSS JOIN "Address" a ${terms.some(({ port }) => port) ? withWorkload : empty}
      WHERE a."workspaceId" = w."id" AND ${visibleInSql(actor)}
        AND ${allOf(terms.map((term) => sql`${rankOf(term)} IS NOT NULL`))}
      ${order} LIMIT ${PAGE_SIZE + 1}
    ) a ${withWorkload} ${order}`);
}

/**
 * The addresses that match every word, in all the workspaces that the actor may see. Those that exist come first, and
 * among them those that have the port or the problem come before those that only have it in a name.
 */
export async function search({ actor }: Grant<"server.read">, query: string): Promise<Found> {
  const terms = termsOf(query).slice(0, MOST_TERMS);
  const visible = await db().workspace.findMany({
    where: { AND: [visibleTo(actor), ...terms.map(({ words }) => nameHas(words))] },
    select: { name: true },
    orderBy: { sortName: "asc" },
    take: MOST_WORKSPACES,
  });
  const { rows, hasMore } = splitPage(await findRows(actor, terms));
  return {
    workspaces: visible.map(({ name }) => name),
    hits: rows.map((row) => {
      const { workspace, key, problem, goneAt, movedTo } = row;
      return { workspace, key, facts: factsOf(row), problem, goneAt: goneAt && Number(goneAt), movedTo };
    }),
    hasMore,
  };
}
