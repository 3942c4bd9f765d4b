// What each run has read of other workspaces, and which of those reads a workspace stands on.
import type { SourceRead } from "@/lib/jobs/shared-outputs";
import type { Transaction } from "@/lib/server/database/client";
import { type OutputRead, Prisma, type Run } from "@/lib/server/database/generated/client";
import { plansEverything } from "@/lib/server/gate/authors";
import { runKinds } from "@/lib/server/runs/kinds";
import { changedOutputs, currentEdition, type Edition } from "./sources";

/** Past this many versions between two reads, the page no longer says which run changed an output. */
const MOST_VERSIONS = 200;

/** Each output that differs since `before`, with the version that last changed it. */
async function traceChanges(tx: Transaction, before: Edition, read: SourceRead): Promise<OutputRead["changes"]> {
  let names = await changedOutputs(tx, { ...read, serial: before.serial }, read, read.names);
  if (names.length === 0) return [];
  const versions = await tx.stateVersion.findMany({
    where: { workspaceId: read.sourceId, serial: { gte: before.serial, lte: read.serial } },
    select: { serial: true, outputsHash: true },
    orderBy: { serial: "desc" },
    take: MOST_VERSIONS,
  });
  const changes = [];
  for (const [index, { serial, outputsHash }] of versions.slice(0, -1).entries()) {
    const previous = versions[index + 1];
    if (names.length === 0 || previous.outputsHash === outputsHash) continue;
    const changed = await changedOutputs(tx, { ...read, serial: previous.serial }, { ...read, serial }, names);
    changes.push(...changed.map((name) => ({ name, serial })));
    names = names.filter((name) => !changed.includes(name));
  }
  return changes;
}

export async function recordReads(tx: Transaction, run: Run, reads: readonly SourceRead[] = []): Promise<void> {
  for (const read of reads) {
    const key = { runId: run.id, sourceId: read.sourceId };
    const applied = await tx.outputRead.findFirst({
      where: { sourceId: read.sourceId, isCurrent: true, run: { workspaceId: run.workspaceId } },
      orderBy: { serial: "asc" },
    });
    const changes = applied ? await traceChanges(tx, applied, read) : [];
    const data = { ...read, names: read.names ?? Prisma.DbNull, changes };
    await tx.outputRead.upsert({ where: { runId_sourceId: key }, create: { ...key, ...data }, update: data });
  }
}

/**
 * For a run that was applied and not undone, or found nothing to change. Only one that covered the whole configuration
 * replaces the reads before it: after any other, some resources still have what those gave.
 */
export async function adoptReads(tx: Transaction, run: Run, hasSucceeded: boolean): Promise<void> {
  const { editsState, plannedHere } = runKinds[run.kind];
  if (editsState || !plannedHere) return;
  const isDestroy = run.options.mode === "destroy";
  const isWhole = hasSucceeded && plansEverything(isDestroy ? { ...run.options, mode: "normal" } : run.options);
  if (isWhole)
    await tx.outputRead.updateMany({
      where: { isCurrent: true, run: { workspaceId: run.workspaceId } },
      data: { isCurrent: false },
    });
  if (!isDestroy) await tx.outputRead.updateMany({ where: { runId: run.id }, data: { isCurrent: true } });
}

/** The outputs that the reader would now get otherwise. Undefined if it may no longer read them at all. */
export async function changedSince(tx: Transaction, read: OutputRead, readerId: string): Promise<string[] | undefined> {
  const now = await currentEdition(tx, read.sourceId, readerId);
  return now && changedOutputs(tx, read, now, read.names);
}

/** Whoever may see the run reads this, so it names no other workspace. */
export async function whyReadsAreStale(
  tx: Transaction,
  run: Pick<Run, "id" | "workspaceId">,
): Promise<string | undefined> {
  for (const read of await tx.outputRead.findMany({ where: { runId: run.id } })) {
    const now = await currentEdition(tx, read.sourceId, run.workspaceId);
    if (!now) return "Since this plan was made, a workspace that it reads has stopped sharing its outputs.";
    // The plan holds all that it read, named or not.
    if (read.includesSensitive && !now.includesSensitive)
      return "Since this plan was made, a workspace that it reads has stopped sharing its sensitive outputs.";
    const changed = await changedOutputs(tx, read, now, read.names);
    if (changed.length > 0) return `Since this plan was made, ${outputsPhrase(changed)} changed.`;
  }
}

const MOST_NAMED = 3;

export function outputsPhrase(names: readonly string[]): string {
  const rest = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "";
  return `the shared output${names.length > 1 ? "s" : ""} ${names.slice(0, MOST_NAMED).join(", ")}${rest}`;
}
