// What workspaces have on a host, and so what is left with nothing to manage it if they lose that host.
import { listed } from "@/lib/review/findings/detector";
import { db } from "@/lib/server/database/client";
import type { Prisma } from "@/lib/server/database/generated/client";
import { allOf, contains, countRows, join, sql } from "@/lib/server/database/sql";
import { refuse } from "@/lib/server/errors";
import { readFull } from "@/lib/server/storage/blobs";
import { decodeRecord } from "@/lib/state/encoding";

const RUNS_CONSULTED = 50;
const MOST_NAMED = 5;

type Place = Readonly<{ key: string; hostIds: readonly string[] }>;

const holder = {
  otherHosts: { select: { id: true } },
  resources: {
    where: { untilSerial: null, objectId: { not: null } },
    select: { key: true, recordHash: true },
    orderBy: { key: "asc" },
  },
} as const;

/** A record names its provider configuration, and the last run that left the state as it is says which host that meant. */
async function placesOf(workspace: Prisma.WorkspaceGetPayload<{ include: typeof holder }>): Promise<Place[]> {
  const { id: workspaceId, hostId, otherHosts, resources } = workspace;
  const runs = await db().run.findMany({
    where: { workspaceId, OR: [{ status: "unchanged" }, { version: { isNot: null } }] },
    select: { hosts: true },
    orderBy: { number: "desc" },
    take: RUNS_CONSULTED,
  });
  const touched = runs.flatMap(({ hosts }) => hosts ?? []);
  const possible = [...new Set([hostId ?? [], ...[...otherHosts, ...touched].map(({ id }) => id)].flat())];
  if (possible.length < 2) return resources.map(({ key }) => ({ key, hostIds: possible }));

  const records = await readFull(resources.map(({ recordHash }) => recordHash));
  return resources.map(({ key }, index) => {
    const { provider } = decodeRecord(String(records[index]));
    const host = touched.find(({ providers }) => providers.includes(provider));
    return { key, hostIds: host ? [host.id] : possible };
  });
}

function summaryOf(workspace: string, places: readonly Place[]): string {
  // Volumes come first, as they hold the data.
  const isVolume = (key: string): number => +/(^|\.)docker_volume\./.test(key);
  const keys = places.map(({ key }) => key).sort((one, other) => isVolume(other) - isVolume(one));

  return `${workspace} ${places.every(({ hostIds }) => hostIds.length === 1) ? "has" : "may have"} ${listed(keys)} there.`;
}

/**
 * A sentence for each workspace that has containers, volumes, networks or swarm objects on a host, or for the first few and one
 * for the rest. With `names` it looks only at those workspaces.
 */
export async function listFootprints(hostId: string, names?: readonly string[]): Promise<string[]> {
  if (names?.length === 0) return [];
  // A workspace that has left the host still has there what its last apply made.
  const candidates = sql`FROM "Workspace" w WHERE ${allOf([
    names && sql`w."name" IN (${join(names)})`,
    sql`w."hostId" = ${hostId} OR w."id" IN (SELECT "B" FROM "_guests" WHERE "A" = ${hostId}) OR EXISTS (
      SELECT 1 FROM "StateVersion" v JOIN "Run" r ON r."id" = v."runId"
      WHERE v."workspaceId" = w."id" AND v."serial" = w."serial" AND ${contains(sql`CAST(r."hosts" AS TEXT)`, hostId)})`,
    sql`EXISTS (SELECT 1 FROM "ResourceRevision" WHERE "workspaceId" = w."id" AND "untilSerial" IS NULL AND "objectId" IS NOT NULL)`,
  ])}`;
  const count = await countRows(candidates);
  const first = await db().$queryRaw<{ id: string }[]>(
    sql`SELECT w."id" ${candidates} ORDER BY w."name" LIMIT ${count > MOST_NAMED + 1 ? MOST_NAMED : count}`,
  );
  const where = { id: { in: first.map(({ id }) => id) } };
  const summaries: string[] = [];
  for (const workspace of await db().workspace.findMany({ where, include: holder, orderBy: { name: "asc" } })) {
    const there = (await placesOf(workspace)).filter(({ hostIds }) => hostIds.includes(hostId));
    if (there.length > 0) summaries.push(summaryOf(workspace.name, there));
  }
  const more = count - first.length;
  return more > 1 ? [...summaries, `${more} other workspaces may have objects there.`] : summaries;
}

/** A form asks first, so this refuses only when it did not know, as after an apply since it was opened. */
export function refuseStranding(footprints: readonly string[]): void {
  if (footprints.length === 0) return;
  const summaries = footprints.join(" ");
  refuse("outdated", `This would leave objects on the host that nothing manages, so nothing was saved. ${summaries}`);
}
