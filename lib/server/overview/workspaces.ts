// The list on the Workspaces page. It takes the same queries however many workspaces there are, and only one reads them all.
import { z } from "zod";
import { groupBy } from "@/lib/collections/maps";
import { type Grant, visibleTo } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import type { Prisma } from "@/lib/server/database/generated/client";
import { currentResult } from "@/lib/server/drift/drift";
import type { WaitsFor } from "@/lib/server/gate/gate";
import { waitsIn } from "@/lib/server/gate/waiting";
import { type HealthSummary, summarise, troubled } from "@/lib/server/health/health";
import type { Page } from "@/lib/server/paging";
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

const collator = new Intl.Collator("en", { numeric: true });

async function matching(where: Prisma.WorkspaceWhereInput, { q = "", host, show }: Filter) {
  const all = await db().workspace.findMany({
    where: {
      ...where,
      ...(show === "problems" && { workloads: { some: troubled } }),
      ...(show === "waiting" && { runs: { some: { status: "planned" } } }),
    },
    select: {
      id: true,
      name: true,
      project: { select: { name: true } },
      projectId: true,
      position: true,
      archived: true,
      serial: true,
      runCount: true,
      drift: show === "drifted",
      host: !!host && { select: { name: true } },
      otherHosts: !!host && { select: { name: true } },
    },
  });
  const words = q.normalize().toLowerCase().split(/\s+/);
  return all
    .filter(({ name, project }) => words.every((word) => `${name} ${project?.name ?? ""}`.toLowerCase().includes(word)))
    .filter((one) => !host || [one.host, ...one.otherHosts].some((used) => used?.name === host))
    .filter(({ drift }) => show !== "drifted" || currentResult(drift)?.status === "drifted")
    .sort(
      (one, other) =>
        +one.archived - +other.archived ||
        +!one.project - +!other.project ||
        collator.compare(one.project?.name ?? "", other.project?.name ?? "") ||
        one.position - other.position ||
        collator.compare(one.name, other.name),
    );
}

/** By project, then those with none, then the archived. `count` is of all that match. */
export async function workspaceRows(
  { actor }: Grant<"server.read">,
  filter: Filter,
  page: Page,
): Promise<Readonly<{ rows: WorkspaceRow[]; count: number; hasMore: boolean }>> {
  const all = await matching(visibleTo(actor), filter);
  const shown = all.slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
  const ids = { in: shown.map(({ id }) => id) };
  const listings = new Map((await findWorkspaces({ id: ids })).map((listing) => [listing.name, listing]));
  const [health, live, waits] = [await summarise({ id: ids }), await readLive(shown), await waitsIn({ id: ids })];
  const runs = await db().run.findMany({
    where: {
      OR: [
        { workspaceId: ids, status: { in: ["planned", "applying", "stopping"] } },
        ...shown.map(({ id, runCount }) => ({ workspaceId: id, number: runCount, planOnly: false })),
      ],
    },
    select: runMark,
    orderBy: { number: "desc" },
  });
  const runsOf = groupBy(runs, ({ workspaceId }) => workspaceId);
  const rows = shown.flatMap(({ id, name, projectId }): WorkspaceRow | [] => {
    const [listing, summary, own = []] = [listings.get(name), health.get(name), runsOf.get(id)];
    // It has been renamed between two of the queries.
    if (!listing || !summary) return [];
    const waiting = own.filter(({ status }) => status === "planned");
    const run = own.find(({ status }) => status === "applying" || status === "stopping") ?? waiting.at(0) ?? own.at(0);
    return {
      ...listing,
      projectId,
      health: summary,
      live: live.get(id),
      run: run && { ...toRunMark(run), waitsFor: waits.get(run.id) },
      waiting: waiting.length,
    };
  });
  return { rows, count: all.length, hasMore: all.length > page * PAGE_SIZE };
}
