// A workspace's one timeline: its runs, the versions that they wrote, restarts and changes of health.
import { z } from "zod";
import type { Grant } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import type { WaitsFor } from "@/lib/server/gate/gate";
import { waitsOf } from "@/lib/server/gate/waiting";
import { readNames } from "@/lib/server/health/names";
import { type Page, SHORT_PAGE_SIZE } from "@/lib/server/paging";
import { runListing, type RunListing, toRunListing } from "@/lib/server/runs/listing";
import { type ImageChange, imageChanges } from "./image-changes";
import {
  type HealthMoment,
  healthMoments,
  merge,
  otherRunMoments,
  type RestartMoment,
  restartMoments,
  type RunMoment,
  versionMoments,
} from "./moments";
import type { VersionListing } from "./versions";

/** A plan-only run changes nothing, and busy pull requests would push all else off the overview. */
const runsWithoutPreviews: typeof otherRunMoments = (workspaceId, take) => otherRunMoments(workspaceId, take, false);

const sources = {
  all: [healthMoments, restartMoments, otherRunMoments, versionMoments],
  changes: [healthMoments, restartMoments, runsWithoutPreviews, versionMoments],
  runs: [otherRunMoments, versionMoments],
  versions: [versionMoments],
  restarts: [restartMoments],
  health: [healthMoments],
};

export const activityKindSchema = z.enum(["all", "runs", "versions", "restarts", "health"]).catch("all");

/** `stayedHealthy` is null if no one saw how it did. */
export type WrittenVersion = VersionListing &
  Readonly<{ images: readonly ImageChange[]; stayedHealthy: boolean | null }>;

export type RunEntry = RunMoment & Readonly<{ run: RunListing; waitsFor?: WaitsFor; version?: WrittenVersion }>;
/** `name` is null once the container has left the state, or if it is a secret. */
export type ContainerEntry = (RestartMoment | HealthMoment) & Readonly<{ name: string | null }>;
export type ActivityEntry = RunEntry | ContainerEntry;

type Query = Readonly<{ kind: keyof typeof sources; page: Page; size?: number }>;

/** Newest first. A run and the version that it wrote are one entry. */
export async function listActivity(
  grant: Grant<"workspace.read">,
  { kind, page, size = SHORT_PAGE_SIZE }: Query,
): Promise<Readonly<{ entries: ActivityEntry[]; hasMore: boolean }>> {
  const workspaceId = grant.workspace.id;
  const all = merge(await Promise.all(sources[kind].map((read) => read(workspaceId, page * size + 1))));
  const moments = all.slice((page - 1) * size, page * size);
  const ofRuns = moments.filter((moment) => moment.kind === "run");
  const runs = await db().run.findMany({
    where: { id: { in: ofRuns.map(({ id }) => id) } },
    include: { ...runListing, version: true },
  });
  const waits = await waitsOf(runs);
  const images = await imageChanges(
    workspaceId,
    runs.flatMap(({ version }) => version?.serial ?? []),
  );
  const namesOf = ofRuns.length < moments.length ? await readNames(db(), { workspaceId }) : undefined;

  const entries = moments.map((moment): ActivityEntry => {
    if (moment.kind !== "run") return { ...moment, name: namesOf!({ workspaceId, key: moment.address }).name };
    const stored = runs.find(({ id }) => id === moment.id)!;
    const run = toRunListing(stored);
    if (!stored.version) return { ...moment, run, waitsFor: waits.get(run.id) };
    const { serial, resourceCount, added, changed, removed, stayedHealthy, createdAt } = stored.version;
    const counts = { resourceCount, added, changed, removed };
    const version = {
      ...counts,
      serial,
      stayedHealthy,
      run,
      createdAt: createdAt.toISOString(),
      images: images.get(serial) ?? [],
    };
    return { ...moment, run, version };
  });
  // A run whose apply ended between two of the queries is in both of their lists.
  return {
    entries: [...new Map(entries.map((entry) => [entry.id, entry])).values()],
    hasMore: all.length > page * size,
  };
}
