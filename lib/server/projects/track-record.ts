// How what a run would ship has fared in the workspace before its own.
import { remember } from "@/lib/collections/maps";
import type { PlannedImage } from "@/lib/review/images/artifacts";
import type { Grant } from "@/lib/server/access/authorize";
import { roleIn } from "@/lib/server/access/permissions";
import { db, type Transaction } from "@/lib/server/database/client";
import type { Run, Workspace } from "@/lib/server/database/generated/client";
import { reachabilityOf } from "@/lib/server/health/hosts";
import { changesOnlyState } from "@/lib/server/history/versions";
import { runKinds } from "@/lib/server/runs/kinds";
import { isAhead } from "@/lib/server/runs/sentences";
import { type Contents, contentsOf, differingFiles, type RunFiles } from "./files";
import { previousOf, type Stage } from "./membership";
import { readReleases, type Release, type ReleasedRun } from "./releases";

export type Difference = "images" | "promoted variables" | "files";

export type Verdict = Readonly<
  /** It runs there now. A workspace with no containers has no health, and counts as well. */
  | { state: "healthy" | "applied"; since: string }
  /** It ran there with no problem, until another release took its place. */
  | { state: "was-healthy"; since: string; until: string }
  | { state: "unhealthy" | "health-unknown" | "was-unhealthy" | "failed" | "reverted" | "image-unknown" }
  /** `differs` is from what runs there now. With `hasOlder`, older versions were not consulted. */
  | { state: "never"; differs?: Difference; hasOlder: boolean }
>;

/** With `isNew`, the run has files, images or promoted values that its own workspace does not run already. */
export type TrackRecord = Readonly<{ previous: Stage; verdict: Verdict; isNew: boolean }>;

const isKnown = ({ id, digest }: PlannedImage): boolean => !!id || !!digest;

const isSameImage = (one: PlannedImage, other: PlannedImage): boolean =>
  (!!one.id && one.id === other.id) || (!!one.digest && one.digest === other.digest);

/** Tells in what a release differs from one run. It reads each list of files once. */
class Comparer {
  readonly #contents = new Map<string, Promise<Contents>>();

  constructor(
    private readonly tx: Transaction,
    private readonly run: Run & RunFiles,
    private readonly promotedNames: readonly string[],
  ) {}

  #contentsOf(files: RunFiles): Promise<Contents> {
    const key = JSON.stringify([files.upload.manifestHash, files.upload.purged, files.root, files.modules?.filesHash]);
    return remember(this.#contents, key, () => contentsOf(this.tx, files));
  }

  /** A secret is each workspace's own. */
  #hasSameValues({ variableOrigins }: ReleasedRun): boolean {
    return this.promotedNames.every((name) => {
      const [ours, theirs] = [this.run.variableOrigins, variableOrigins].map((all) =>
        all.find((one) => one.name === name),
      );
      return !ours || !theirs || ours.masked || theirs.masked || ours.text === theirs.text;
    });
  }

  async difference({ runs, images }: Release, wanted: readonly PlannedImage[]): Promise<Difference | undefined> {
    if (!wanted.every((image) => images.some((other) => isSameImage(image, other)))) return "images";
    const alike = runs.filter((other) => this.#hasSameValues(other));
    if (runs.length > 0 && alike.length === 0) return "promoted variables";
    for (const other of alike)
      if (differingFiles(await this.#contentsOf(this.run), await this.#contentsOf(other)).length === 0)
        return undefined;
    return "files";
  }
}

/** `stretch` is the releases in a row that had it, newest first. The first of them runs now. */
async function healthNow(tx: Transaction, { id }: Workspace, stretch: readonly Release[]): Promise<Verdict> {
  const workloads = await tx.workload.findMany({
    where: { workspaceId: id },
    select: {
      problem: true,
      since: true,
      outdated: true,
      unreadable: true,
      host: { select: { seenAt: true, failure: true } },
    },
  });
  if (workloads.some(({ problem, outdated }) => problem && !outdated)) return { state: "unhealthy" };
  if (
    workloads.some(
      ({ outdated, unreadable, host }) => outdated || unreadable || !host || reachabilityOf(host) !== "reachable",
    )
  )
    return { state: "health-unknown" };
  // A container that was removed for its problem has left no row, but its version remembers.
  const troubled = stretch.slice(1).find(({ stayedHealthy }) => stayedHealthy === false);
  const starts = [troubled?.until ?? stretch.at(-1)!.from, ...workloads.flatMap(({ since }) => since ?? [])];
  const since = starts.reduce((one, other) => (one > other ? one : other)).toISOString();
  return { state: workloads.length > 0 ? "healthy" : "applied", since };
}

function healthThen(stretch: readonly Release[]): Verdict {
  const [last] = stretch;
  if (last.wasReverted) return { state: "reverted" };
  const isWell = ({ stayedHealthy, hasWorkloads }: Release): boolean => stayedHealthy ?? !hasWorkloads;
  if (!isWell(last)) return { state: last.stayedHealthy === false ? "was-unhealthy" : "health-unknown" };
  const since = stretch.find((release) => !isWell(release))?.until ?? stretch.at(-1)!.from;
  return { state: "was-healthy", since: since.toISOString(), until: last.until!.toISOString() };
}

async function verdictIn(
  tx: Transaction,
  previous: Workspace,
  comparer: Comparer,
  images: readonly PlannedImage[],
): Promise<Verdict> {
  const { releases, failures, hasOlder } = await readReleases(tx, previous);
  const known = images.filter(isKnown);
  const stretch: Release[] = [];
  for (const release of releases) {
    if (!(await comparer.difference(release, known))) stretch.push(release);
    else if (stretch.length > 0) break;
  }
  const isLive = stretch.length > 0 && !stretch[0].until;
  for (const failure of isLive ? [] : failures)
    if (failure.from >= (stretch.at(0)?.from ?? 0) && !(await comparer.difference(failure, known)))
      return { state: "failed" };
  if (stretch.length === 0)
    return { state: "never", differs: releases.at(0) && (await comparer.difference(releases[0], known)), hasOlder };
  if (known.length < images.length) return { state: "image-unknown" };
  return isLive ? healthNow(tx, previous, stretch) : healthThen(stretch);
}

/** Undefined for a run that ships nothing, such as a destroy, and where no workspace comes before the run's. */
export async function trackRecordOf(tx: Transaction, run: Run, workspace: Workspace): Promise<TrackRecord | undefined> {
  if (!run.planHash || changesOnlyState(run) || run.options.mode === "destroy") return undefined;
  const previous = await previousOf(tx, workspace);
  if (!previous) return undefined;
  if (!runKinds[run.kind].plannedHere) return { previous, verdict: { state: "image-unknown" }, isNew: true };

  const upload = await tx.upload.findUniqueOrThrow({ where: { id: run.uploadId } });
  const comparer = new Comparer(tx, { ...run, upload }, previous.project!.promotedNames);
  const live = (await readReleases(tx, workspace)).releases.at(0);
  // An image that this workspace runs already needs no trial, such as one that only it has.
  const images = (run.artifacts?.images ?? []).filter(
    (image) => image.isNeeded && !live?.images.some((other) => isSameImage(image, other)),
  );
  const goesBack = run.operation?.kind === "revert" && run.operation.isUnedited;
  const isNew = !goesBack && (!live || !!(await comparer.difference(live, images)));
  return { previous, verdict: await verdictIn(tx, previous, comparer, images), isNew };
}

/** A reader who may not see the other workspace gets the verdict, with neither its name nor what differs there. */
export type TrackRecordView = Readonly<{ workspace?: string; projectId: string; verdict: Verdict }>;

export async function describeTrackRecord({
  run: { id },
  workspace,
  actor,
}: Grant<"run.read">): Promise<TrackRecordView | undefined> {
  if (!workspace.projectId) return undefined;
  // The grant's copy may be older than the events that the page has read since.
  const run = await db().run.findUniqueOrThrow({ where: { id } });
  const record = isAhead(run.status) ? await trackRecordOf(db(), run, workspace) : undefined;
  if (!record) return undefined;
  const { previous, verdict } = record;
  const projectId = previous.projectId!;
  if (roleIn(previous, actor)) return { workspace: previous.name, projectId, verdict };
  return { projectId, verdict: verdict.state === "never" ? { ...verdict, differs: undefined } : verdict };
}
