// How what a run would ship has fared in the workspace before its own.
import { remember } from "@/lib/collections/maps";
import type { PlannedImage } from "@/lib/review/images/artifacts";
import type { Grant } from "@/lib/server/access/authorize";
import { roleIn } from "@/lib/server/access/permissions";
import { db, type Transaction } from "@/lib/server/database/client";
import type { Prisma, Run, Workspace } from "@/lib/server/database/generated/client";
import { reachabilityOf } from "@/lib/server/health/hosts";
import { changesOnlyState } from "@/lib/server/history/versions";
import { runKinds } from "@/lib/server/runs/kinds";
import { isAhead } from "@/lib/server/runs/sentences";
import { type Contents, contentsOf, differingFiles, type RunFiles } from "./files";
import { previousOf, type Stage } from "./membership";
import { readReleases, type Release, type ReleasedRun, type Releases } from "./releases";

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

const watched = {
  problem: true,
  since: true,
  outdated: true,
  unreadable: true,
  host: { select: { seenAt: true, failure: true } },
} as const;

/** Reads each thing once, however many runs are asked about. It is for one request, as it sees no later write. */
export class RecordReader {
  readonly #answers = new Map<string, Promise<unknown>>();

  constructor(private readonly tx: Transaction) {}

  // Prisma's own promises are lazy, so each is made a real one.
  #once<Answer>(key: readonly unknown[], read: () => Promise<Answer>): Promise<Answer> {
    return remember(this.#answers, JSON.stringify(key), async () => read()) as Promise<Answer>;
  }

  workspace(id: string): Promise<Workspace> {
    return this.#once(["workspace", id], () => this.tx.workspace.findUniqueOrThrow({ where: { id } }));
  }

  previous(workspace: Workspace): Promise<Stage | null> {
    return this.#once(["previous", workspace.id], () => previousOf(this.tx, workspace));
  }

  releases(workspace: Workspace): Promise<Releases> {
    return this.#once(["releases", workspace.id], () => readReleases(this.tx, workspace));
  }

  workloads({ id: workspaceId }: Workspace): Promise<Prisma.WorkloadGetPayload<{ select: typeof watched }>[]> {
    return this.#once(["workloads", workspaceId], () =>
      this.tx.workload.findMany({ where: { workspaceId }, select: watched }),
    );
  }

  upload(id: string): Promise<RunFiles["upload"]> {
    return this.#once(["upload", id], () => this.tx.upload.findUniqueOrThrow({ where: { id } }));
  }

  contents(files: RunFiles): Promise<Contents> {
    const key = ["contents", files.upload.manifestHash, files.upload.purged, files.root, files.modules?.filesHash];
    return this.#once(key, () => contentsOf(this.tx, files));
  }
}

/** Tells in what a release differs from one run. `ownRoot` is the folder that the run's workspace last applied, if any. */
class Comparer {
  constructor(
    private readonly reader: RecordReader,
    private readonly run: Run & RunFiles,
    private readonly promotedNames: readonly string[],
    private readonly ownRoot: string | undefined,
  ) {}

  /** A run's author chooses its root, so only the one that the workspace has applied can stand for another's. */
  async #hasSameFiles(other: ReleasedRun): Promise<boolean> {
    const { reader, run, ownRoot } = this;
    if (ownRoot !== undefined && run.root !== ownRoot && run.root !== other.root) return false;
    // Between equal roots, no folder is left out.
    const ours = { ...(await reader.contents(run)), root: run.root === ownRoot ? ownRoot : other.root };
    return differingFiles(ours, await reader.contents(other)).length === 0;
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
    for (const other of alike) if (await this.#hasSameFiles(other)) return undefined;
    return "files";
  }
}

/** `stretch` is the releases in a row that had it, newest first. The first of them runs now. */
async function healthNow(reader: RecordReader, workspace: Workspace, stretch: readonly Release[]): Promise<Verdict> {
  const workloads = await reader.workloads(workspace);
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
  reader: RecordReader,
  previous: Workspace,
  comparer: Comparer,
  images: readonly PlannedImage[],
): Promise<Verdict> {
  const { releases, failures, hasOlder } = await reader.releases(previous);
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
  return isLive ? healthNow(reader, previous, stretch) : healthThen(stretch);
}

/** Undefined for a run that ships nothing, such as a destroy, and where no workspace comes before the run's. */
export async function trackRecordOf(
  reader: RecordReader,
  run: Run,
  workspace: Workspace,
): Promise<TrackRecord | undefined> {
  if (!run.planHash || changesOnlyState(run) || run.options.mode === "destroy") return undefined;
  const previous = await reader.previous(workspace);
  if (!previous) return undefined;
  if (!runKinds[run.kind].plannedHere) return { previous, verdict: { state: "image-unknown" }, isNew: true };

  const { releases } = await reader.releases(workspace);
  const live = releases.at(0);
  const ownRoot = releases.flatMap(({ runs }) => runs).find(({ status }) => status === "applied")?.root;
  const files = { ...run, upload: await reader.upload(run.uploadId) };
  const comparer = new Comparer(reader, files, previous.project!.promotedNames, ownRoot);
  // An image that this workspace runs already needs no trial, such as one that only it has.
  const images = (run.artifacts?.images ?? []).filter(
    (image) => image.isNeeded && !live?.images.some((other) => isSameImage(image, other)),
  );
  const goesBack = run.operation?.kind === "revert" && run.operation.isUnedited;
  const fromSameRoot = live && { ...live, runs: live.runs.filter(({ root }) => root === run.root) };
  const isNew = !goesBack && (!fromSameRoot || !!(await comparer.difference(fromSameRoot, images)));
  return { previous, verdict: await verdictIn(reader, previous, comparer, images), isNew };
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
  const record = isAhead(run.status) ? await trackRecordOf(new RecordReader(db()), run, workspace) : undefined;
  if (!record) return undefined;
  const { previous, verdict } = record;
  const projectId = previous.projectId!;
  if (roleIn(previous, actor)) return { workspace: previous.name, projectId, verdict };
  return { projectId, verdict: verdict.state === "never" ? { ...verdict, differs: undefined } : verdict };
}
