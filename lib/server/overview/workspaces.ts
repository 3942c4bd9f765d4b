// The list on the Workspaces page. The database filters and sorts, and all else is read for one page.
import { z } from "zod";
import { type Grant, visibleTo } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import type { Prisma } from "@/lib/server/database/generated/client";
import type { WaitsFor } from "@/lib/server/gate/gate";
import { waitsOf } from "@/lib/server/gate/waiting";
import { type HealthSummary, summarise, troubled } from "@/lib/server/health/health";
import { type Page, pageQuery, splitPage } from "@/lib/server/paging";
import { settings } from "@/lib/server/settings";
import { nameHas, wordsOf } from "@/lib/server/workspaces/sort-names";
import { findWorkspaces, type WorkspaceListing } from "@/lib/server/workspaces/workspaces";
import { type Live, readLive } from "./live";
import { type RunMark, runMark, toRunMark } from "./run-marks";

const PAGE_SIZE = 25;

export const workspaceFilterSchema = z.object({
  /** Words of its name or its project's. */
  q: z.string().optional(),
  host: z.string().optional(),
  show: z.enum(["problems", "drifted", "waiting"]).optional().catch(undefined),
});

type Filter = z.output<typeof workspaceFilterSchema>;

export type WorkspaceRow = WorkspaceListing &
  Readonly<{
    projectId: string | null;
    health: HealthSummary;
    live?: Live;
    /** The run that is being applied, or else the newest that waits, or else the last. */
    run?: RunMark & Readonly<{ waitsFor?: WaitsFor }>;
    waiting: number;
  }>;

/** The two databases spell a path into JSON differently. */
const drifted = (): Prisma.DriftCheckWhereInput => ({
  serial: { gt: 0 },
  result: { path: (settings().databaseUrl ? ["status"] : "$.status") as string, equals: "drifted" },
});

const matching = ({ q = "", host, show }: Filter): Prisma.WorkspaceWhereInput[] => [
  ...wordsOf(q).map((word) => ({ OR: [nameHas(word), { project: nameHas(word) }] })),
  host ? { OR: [{ host: { name: host } }, { otherHosts: { some: { name: host } } }] } : {},
  show === "problems" ? { workloads: { some: troubled } } : {},
  show === "waiting" ? { runs: { some: { status: "planned" } } } : {},
  show === "drifted" ? { drift: drifted() } : {},
];

/** By project, then those with none, then the archived. */
export async function workspaceRows(
  { actor }: Grant<"server.read">,
  filter: Filter,
  page: Page,
): Promise<Readonly<{ rows: WorkspaceRow[]; hasMore: boolean }>> {
  const found = await db().workspace.findMany({
    where: { AND: [visibleTo(actor), ...matching(filter)] },
    select: { id: true, name: true, projectId: true, serial: true, runCount: true, applyingRunId: true },
    orderBy: [
      { archived: "asc" },
      { project: { sortName: { sort: "asc", nulls: "last" } } },
      { projectId: "asc" },
      { position: "asc" },
      { sortName: "asc" },
      { name: "asc" },
    ],
    ...pageQuery(page, PAGE_SIZE),
  });
  const { rows: shown, hasMore } = splitPage(found, PAGE_SIZE);
  const ids = { in: shown.map(({ id }) => id) };
  const listings = new Map((await findWorkspaces({ id: ids }, 1)).map((listing) => [listing.name, listing]));
  const [health, live] = [await summarise({ id: ids }), await readLive(shown)];
  const groups = await db().run.groupBy({
    by: "workspaceId",
    where: { workspaceId: ids, status: "planned" },
    _count: true,
    _max: { number: true },
  });
  const waiting = new Map(groups.map((group) => [group.workspaceId, group]));
  const runs = await db().run.findMany({
    where: {
      OR: shown.map(({ id, runCount, applyingRunId }) =>
        applyingRunId ? { id: applyingRunId } : { workspaceId: id, number: waiting.get(id)?._max.number ?? runCount },
      ),
    },
    select: { ...runMark, planOnly: true },
  });
  const waits = await waitsOf(runs);
  const rows = shown.flatMap(({ id, name, projectId }): WorkspaceRow | [] => {
    const [listing, summary] = [listings.get(name), health.get(name)];
    // It has been renamed between two of the queries.
    if (!listing || !summary) return [];
    const run = runs.find(({ workspaceId, planOnly }) => workspaceId === id && !planOnly);
    return {
      ...listing,
      projectId,
      health: summary,
      live: live.get(id),
      run: run && { ...toRunMark(run), waitsFor: waits.get(run.id) },
      waiting: waiting.get(id)?._count ?? 0,
    };
  });
  return { rows, hasMore };
}
