import type { PlanOptions } from "@/lib/engine/types";
import { type Revision, revisionsBetween } from "@/lib/review/diff/revisions";
import { isResource } from "@/lib/review/graph/graph";
import type { Grant } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import type { Run } from "@/lib/server/database/generated/client";
import { type MergedPullRequest, mergedPullRequests } from "@/lib/server/forges/views";
import type { GitOrigin } from "@/lib/server/git/origin";
import { openPlan } from "./plans";

const LONGEST_LINE = 50;
const NAMED_LEFT_OUT = 12;

export type RunLink = Readonly<{ id: string; number: number }>;

export type Lineage = Readonly<{
  /** Where Plandock fetched its files from. */
  git?: GitOrigin;
  merged: readonly MergedPullRequest[];
  replaces?: RunLink;
  /** The latest run that this one replaces and whose plan the reader has opened. */
  lastSeen?: RunLink;
  /** By -target or -exclude. With `of`, these are changes that that run had; without, blocks that were not planned. */
  leftOut?: Readonly<{ of?: RunLink; count: number; some: readonly string[] }>;
}>;

const linkTo = (run: Run | undefined): RunLink | undefined => run && { id: run.id, number: run.number };
const isPartial = ({ targets, excludes }: PlanOptions): boolean => targets.length + excludes.length > 0;

/** The earlier attempts at this run's change, latest first. A run that went on to an apply was another change. */
export async function replacedRuns({ basedOnId, planOnly }: Run): Promise<Run[]> {
  const runs: Run[] = [];
  for (let id = basedOnId; id && runs.length < LONGEST_LINE; id = runs[runs.length - 1].basedOnId) {
    const run = await db().run.findUnique({ where: { id, planOnly, version: null } });
    if (!run || ["applying", "stopping", "applied", "approved", "unchanged"].includes(run.status)) break;
    runs.push(run);
  }
  return runs;
}

async function lastSeenOf(runs: readonly Run[], userId: string): Promise<Run | undefined> {
  const sightings = await db().sighting.findMany({ where: { userId, runId: { in: runs.map(({ id }) => id) } } });
  return runs.find(({ id }) => sightings.some(({ runId }) => runId === id));
}

async function leftOutOf(run: Run, replaced: readonly Run[]): Promise<Lineage["leftOut"]> {
  const { changes, graph } = (await openPlan(run)).review;
  const planned = new Set(changes.flatMap(({ key, block }) => [key, block]));
  const whole = replaced.find(({ planHash, options }) => planHash && !isPartial(options));
  const all = whole
    ? (await openPlan(whole)).review.changes.flatMap(({ key, kind }) => (kind === "unchanged" ? [] : key))
    : graph.flatMap((node) => (isResource(node) && node.kind !== "data" ? node.id : []));
  const missing = all.filter((address) => !planned.has(address));
  return { of: linkTo(whole), count: missing.length, some: missing.slice(0, NAMED_LEFT_OUT) };
}

export async function describeLineage({ run, actor }: Grant<"run.read">): Promise<Lineage> {
  const replaced = await replacedRuns(run);
  return {
    git: (await db().upload.findUniqueOrThrow({ where: { id: run.uploadId } })).git ?? undefined,
    merged: await mergedPullRequests(run),
    replaces: linkTo(replaced[0]),
    lastSeen: linkTo(await lastSeenOf(replaced, actor.id)),
    leftOut: run.planHash && isPartial(run.options) ? await leftOutOf(run, replaced) : undefined,
  };
}

export async function markSeen({ run, actor }: Grant<"run.read">): Promise<void> {
  const sighting = { runId: run.id, userId: actor.id };
  if (run.planHash) await db().sighting.upsert({ where: { runId_userId: sighting }, create: sighting, update: {} });
}

export async function revisionsSinceSeen({ run, actor }: Grant<"run.read">): Promise<Revision[]> {
  const seen = await lastSeenOf(await replacedRuns(run), actor.id);
  return seen ? revisionsBetween((await openPlan(seen)).review, (await openPlan(run)).review) : [];
}
