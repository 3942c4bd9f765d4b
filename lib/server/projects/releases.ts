// What a workspace has run lately, as a list of releases that can be compared with another workspace's run.
import type { PlannedImage } from "@/lib/review/images/artifacts";
import type { Transaction } from "@/lib/server/database/client";
import { Prisma, type Workspace } from "@/lib/server/database/generated/client";
import { plansEverything, wasAppliedWhole } from "@/lib/server/gate/authors";
import { changesOnlyState } from "@/lib/server/history/versions";

const VERSIONS_CONSULTED = 50;
const OTHER_RUNS_CONSULTED = 20;

const select = {
  ...{ number: true, kind: true, status: true, options: true, revision: true, undo: true, updatedAt: true },
  ...{ root: true, modules: true, variableOrigins: true, artifacts: true },
  upload: { select: { manifestHash: true, purged: true } },
} as const;

export type ReleasedRun = Prisma.RunGetPayload<{ select: typeof select }>;

export type Release = Readonly<{
  /** The runs whose files and variables describe it: the applied one, and later ones that planned no changes. */
  runs: readonly ReleasedRun[];
  images: readonly PlannedImage[];
  from: Date;
  /** Absent for the one that runs now. */
  until?: Date;
  stayedHealthy: boolean | null;
  hasWorkloads: boolean;
  wasReverted: boolean;
}>;

/** `releases` has one for each state version, and `failures` one for each apply that failed or was undone. Newest first. */
export type Releases = Readonly<{ releases: Release[]; failures: Release[]; hasOlder: boolean }>;

const plannedImages = (runs: readonly ReleasedRun[]): PlannedImage[] =>
  runs.flatMap(({ artifacts }) => artifacts?.images ?? []);

/** Such a run leaves in place the files and images that were there. */
const leavesRelease = (run: ReleasedRun): boolean =>
  changesOnlyState(run) || !!run.options.keepsToState || !!run.undo?.isWhole;

export async function readReleases(tx: Transaction, { id: workspaceId }: Workspace): Promise<Releases> {
  const found = await tx.stateVersion.findMany({
    where: { workspaceId },
    select: { serial: true, createdAt: true, stayedHealthy: true, run: { select } },
    orderBy: { serial: "desc" },
    take: VERSIONS_CONSULTED + 1,
  });
  const versions = found.slice(0, VERSIONS_CONSULTED).reverse();
  const latest = (where: Prisma.RunWhereInput): Promise<ReleasedRun[]> =>
    tx.run.findMany({
      where: { workspaceId, ...where },
      select,
      orderBy: { number: "desc" },
      take: OTHER_RUNS_CONSULTED,
    });
  const unchanged = (await latest({ status: "unchanged" })).filter(({ options }) => plansEverything(options));
  const failed = await latest({
    status: "failed",
    OR: [{ undo: { not: Prisma.DbNull } }, { version: { isNot: null } }],
  });
  const records = await tx.resourceRevision.findMany({
    where: {
      workspaceId,
      key: { contains: "docker_" },
      OR: [{ untilSerial: null }, { untilSerial: { gt: versions.at(0)?.serial ?? 0 } }],
    },
    select: { image: true, objectId: true, fromSerial: true, untilSerial: true },
  });

  const releases: Release[] = [];
  for (const [index, { serial, createdAt: from, stayedHealthy, run }] of versions.entries()) {
    const next = versions.at(index + 1);
    const [first, last] = [run.revision ?? 0, next?.run.revision ?? Infinity];
    const runs = [
      ...(wasAppliedWhole(run) ? [run] : leavesRelease(run) ? (releases.at(-1)?.runs ?? []) : []),
      ...unchanged.filter(({ revision }) => revision !== null && revision > first && revision <= last),
    ];
    const held = records.filter(
      ({ fromSerial, untilSerial }) => fromSerial <= serial && serial < (untilSerial ?? Infinity),
    );
    releases.push({
      runs,
      images: [...held.flatMap(({ image }) => image ?? []), ...plannedImages(runs)],
      from,
      until: next?.createdAt,
      stayedHealthy,
      hasWorkloads: held.some(({ objectId }) => /^docker_(container|service) /.test(objectId ?? "")),
      wasReverted: next?.run.kind === "revert" && !next.run.options.keepsToState && !next.run.undo,
    });
  }
  const failures = failed.map((run): Release => {
    const outcome = { stayedHealthy: false, hasWorkloads: true, wasReverted: false };
    return { ...outcome, runs: [run], images: plannedImages([run]), from: run.updatedAt, until: run.updatedAt };
  });
  return { releases: releases.reverse(), failures, hasOlder: found.length > VERSIONS_CONSULTED };
}
