// What workspaces have on a host, and so what is left with nothing to manage it if they lose that host.
import { listed } from "@/lib/review/findings/detector";
import { inBatches } from "@/lib/server/database/batches";
import { db } from "@/lib/server/database/client";
import type { Prisma } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { readFull } from "@/lib/server/storage/blobs";
import { decodeRecord } from "@/lib/state/encoding";
import { summariesOf } from "./stranding";

const RUNS_CONSULTED = 50;

/** `summary` is a sentence that names the workspace and its objects. */
export type Footprint = Readonly<{ hostId: string; workspace: string; isOwnHost: boolean; summary: string }>;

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

/** A footprint for each host on which one of these workspaces has containers, volumes, networks or swarm objects. */
export async function listFootprints(where: Prisma.WorkspaceWhereInput = {}): Promise<Footprint[]> {
  const footprints: Footprint[] = [];
  const ids = await db().workspace.findMany({ where, select: { id: true }, orderBy: { name: "asc" } });
  const read = (some: typeof ids) =>
    db().workspace.findMany({
      where: { id: { in: some.map(({ id }) => id) } },
      include: holder,
      orderBy: { name: "asc" },
    });
  for (const workspace of await inBatches(ids, read)) {
    if (workspace.resources.length === 0) continue;
    const places = await placesOf(workspace);
    for (const hostId of new Set(places.flatMap(({ hostIds }) => hostIds))) {
      const there = places.filter(({ hostIds }) => hostIds.includes(hostId));
      const isOwnHost = hostId === workspace.hostId;
      footprints.push({ hostId, workspace: workspace.name, isOwnHost, summary: summaryOf(workspace.name, there) });
    }
  }
  return footprints;
}

/** A form asks first, so this refuses only when it did not know, as after an apply since it was opened. */
export function refuseStranding(stranded: readonly Footprint[]): void {
  if (stranded.length === 0) return;
  const summaries = summariesOf(stranded).join(" ");
  refuse("outdated", `This would leave objects on the host that nothing manages, so nothing was saved. ${summaries}`);
}
