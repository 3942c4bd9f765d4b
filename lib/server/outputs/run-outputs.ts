// What a run's page says of other workspaces. Each is named only to someone who may see it.
import { remember } from "@/lib/collections/maps";
import { type Actor, type Grant, visibleTo } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import type { OutputRead, Run } from "@/lib/server/database/generated/client";
import { runKinds } from "@/lib/server/runs/kinds";
import type { RunLink } from "@/lib/server/runs/lineage";
import { openPlan } from "@/lib/server/runs/plans";
import { visibleOutputs } from "./sources";

const MOST_READERS = 200;

/** `run` wrote the version. */
export type SourceView = Readonly<{ name: string; serial: number; run?: RunLink }>;

export type ReadView = Readonly<Pick<OutputRead, "addresses" | "names">> &
  Readonly<{ source?: SourceView; changes: readonly Readonly<{ name: string; run?: RunLink }>[] }>;

/** `names` are the changing outputs that it reads, and `run` its first plan with them. */
export type ReaderView = Readonly<{ name: string; isArchived: boolean; names: readonly string[]; run?: RunLink }>;

export type RunOutputs = Readonly<{
  reads: readonly ReadView[];
  readers: readonly ReaderView[];
  hiddenReaders: number;
}>;

export async function visibleNames(actor: Actor, ids: readonly string[]): Promise<Map<string, string>> {
  const where = { id: { in: [...ids] }, ...visibleTo(actor) };
  const found = ids.length > 0 ? await db().workspace.findMany({ where, select: { id: true, name: true } }) : [];
  return new Map(found.map(({ id, name }) => [id, name]));
}

async function viewRead({ sourceId, serial, addresses, names, changes }: OutputRead, name?: string): Promise<ReadView> {
  if (!name) return { addresses, names, changes: changes.map(({ name }) => ({ name })) };
  const versions = await db().stateVersion.findMany({
    where: { workspaceId: sourceId, serial: { in: [...new Set([serial, ...changes.map((change) => change.serial)])] } },
    select: { serial: true, run: { select: { id: true, number: true } } },
  });
  const writers = new Map(versions.map((version) => [version.serial, version.run]));
  return {
    addresses,
    names,
    source: { name, serial, run: writers.get(serial) },
    changes: changes.map((change) => ({ name: change.name, run: writers.get(change.serial) })),
  };
}

/** By run, the reads whose source the actor may see, for a list of runs that they may see. */
export async function listNamedReads(actor: Actor, runs: readonly Pick<Run, "id">[]): Promise<Map<string, ReadView[]>> {
  const rows = await db().outputRead.findMany({
    where: { runId: { in: runs.map(({ id }) => id) }, source: visibleTo(actor) },
    include: { source: { select: { name: true } } },
  });
  const reads = new Map<string, ReadView[]>();
  // A row of a list is one link, so it has none to the runs that changed the outputs.
  for (const { runId, addresses, names, serial, source } of rows)
    remember(reads, runId, () => []).push({ addresses, names, source: { ...source, serial }, changes: [] });
  return reads;
}

type Reader = ReaderView & Readonly<{ id: string }>;

/** The workspaces whose applied configuration reads an output that the plan changes. */
async function readersAhead(run: Run): Promise<Reader[]> {
  const sourceId = run.workspaceId;
  const shares = await db().outputShare.findMany({ where: { sourceId }, include: { reader: true } });
  if (shares.length === 0) return [];
  const reads = await db().outputRead.findMany({
    where: { sourceId, isCurrent: true },
    include: { run: { select: { workspaceId: true } } },
  });
  const { serial } = await db().workspace.findUniqueOrThrow({ where: { id: sourceId } });
  const { outputs: plainToday } = await visibleOutputs(db(), { sourceId, serial, includesSensitive: false });
  const changed = (await openPlan(run)).review.outputs.flatMap(({ key, kind, secrets }) =>
    kind === "unchanged"
      ? []
      : { output: key.slice("output.".length), willBePlain: kind !== "destroy" && !secrets?.length },
  );
  return shares.flatMap(({ reader: { id, name, archived }, includesSensitive }) => {
    const own = reads.filter((read) => read.run.workspaceId === id);
    const names = changed
      .filter(({ output, willBePlain }) => includesSensitive || willBePlain || plainToday.has(output))
      .map(({ output }) => output)
      .filter((output) => own.some((read) => read.names?.includes(output) ?? true));
    return names.length > 0 ? { id, name, isArchived: archived, names } : [];
  });
}

/** The workspaces that have been planned with the outputs that the run's apply changed. */
async function readersSince(run: Run): Promise<Reader[]> {
  const version = await db().stateVersion.findUnique({ where: { runId: run.id } });
  if (!version) return [];
  const reads = await db().outputRead.findMany({
    where: { sourceId: run.workspaceId, serial: { gte: version.serial }, run: { planOnly: false } },
    include: { run: { select: { id: true, number: true, workspace: true } } },
    orderBy: [{ serial: "asc" }, { run: { number: "asc" } }],
    take: MOST_READERS,
  });
  const readers = new Map<string, Reader>();
  for (const { changes, run: first } of reads) {
    const { workspace, ...link } = first;
    const names = changes.flatMap(({ name, serial }) => (serial === version.serial ? name : []));
    if (names.length > 0 && !readers.has(workspace.id))
      readers.set(workspace.id, { id: workspace.id, name: workspace.name, isArchived: false, names, run: link });
  }
  return [...readers.values()];
}

export async function describeRunOutputs({ run, actor }: Grant<"run.read">): Promise<RunOutputs> {
  const rows = await db().outputRead.findMany({ where: { runId: run.id }, orderBy: { source: { createdAt: "asc" } } });
  const isAhead = ["planned", "previewed", "applying"].includes(run.status) && runKinds[run.kind].plannedHere;
  const readers = await (isAhead ? readersAhead(run) : readersSince(run));
  const visible = await visibleNames(actor, [...rows.map(({ sourceId }) => sourceId), ...readers.map(({ id }) => id)]);
  const named = readers.flatMap(({ id, ...reader }) => (visible.has(id) ? reader : []));
  return {
    reads: await Promise.all(rows.map((read) => viewRead(read, visible.get(read.sourceId)))),
    readers: named.sort((one, other) => one.name.localeCompare(other.name)),
    hiddenReaders: readers.length - named.length,
  };
}
