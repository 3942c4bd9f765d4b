// The four sources of a workspace's timeline, each newest first, and their merge.
import type { Problem } from "@/lib/providers/docker/health/health";
import { db } from "@/lib/server/database/client";

/** Docker's own word of a restart comes this soon after someone asked for it. */
const ECHO_MS = 30_000;

type Dated = Readonly<{ id: string; at: Date }>;

/** `id` is the run's. One that wrote a version has the time of that. */
export type RunMoment = Dated & Readonly<{ kind: "run" }>;
/** With no `by`, it was not asked for in Plandock. */
export type RestartMoment = Dated & Readonly<{ kind: "restart"; address: string; by?: string; failed?: boolean }>;
export type HealthMoment = Dated &
  Readonly<{ kind: "health"; address: string; problem: Problem | null; was: Problem | null }>;

export type ContainerMoment = RestartMoment | HealthMoment;
export type Moment = RunMoment | ContainerMoment;

/** Each list keeps its own order, so versions stay in theirs even if the clock has been set back. */
export function merge<Item extends Dated>(lists: readonly (readonly Item[])[]): Item[] {
  const stacks = lists.map((list) => list.toReversed());
  const merged: Item[] = [];
  for (let left = stacks; (left = left.filter(({ length }) => length > 0)).length > 0;)
    merged.push(left.reduce((best, stack) => (stack.at(-1)!.at > best.at(-1)!.at ? stack : best)).pop()!);
  return merged;
}

export async function versionMoments(workspaceId: string, take: number): Promise<Moment[]> {
  const versions = await db().stateVersion.findMany({
    where: { workspaceId },
    select: { runId: true, createdAt: true },
    orderBy: { serial: "desc" },
    take,
  });
  return versions.map(({ runId, createdAt }) => ({ kind: "run", id: runId, at: createdAt }));
}

/** The runs that wrote no version. */
export async function otherRunMoments(workspaceId: string, take: number, planOnly?: boolean): Promise<Moment[]> {
  const runs = await db().run.findMany({
    where: { workspaceId, planOnly, version: null },
    select: { id: true, createdAt: true },
    orderBy: { number: "desc" },
    take,
  });
  return runs.map(({ id, createdAt }) => ({ kind: "run", id, at: createdAt }));
}

export async function healthMoments(workspaceId: string, take: number, address?: string): Promise<ContainerMoment[]> {
  const changes = await db().healthChange.findMany({
    where: { workspaceId, key: address, OR: [{ problem: { not: null } }, { was: { not: null } }] },
    orderBy: { id: "desc" },
    take,
  });
  return changes.map(({ id, at, key, problem, was }) => ({
    kind: "health",
    id: `health ${id}`,
    at,
    address: key,
    problem,
    was,
  }));
}

/** A restart that failed has two entries in the audit log, and is one moment. */
async function askedRestarts(workspaceId: string, take: number, detail?: string): Promise<RestartMoment[]> {
  const entries = await db().auditEntry.findMany({
    where: { workspaceId, detail, action: { in: ["container.restart", "container.restart-failed"] } },
    orderBy: { id: "desc" },
    take: 2 * take,
  });
  const failures = new Set<string>();
  return entries.flatMap(({ id, at, action, actor: by, detail: address }): RestartMoment | [] => {
    const failed = action === "container.restart-failed";
    if (failed) failures.add(`${by} ${address}`);
    else if (failures.delete(`${by} ${address}`)) return [];
    return { kind: "restart", id: `audit ${id}`, at, address, by, failed };
  });
}

export async function restartMoments(workspaceId: string, take: number, address?: string): Promise<ContainerMoment[]> {
  const asked = await askedRestarts(workspaceId, take, address);
  const seen = await db().healthChange.findMany({
    where: { workspaceId, key: address, problem: null, was: null },
    orderBy: { id: "desc" },
    take: take + asked.length,
  });
  const others = seen
    .filter(({ key, at }) => !asked.some((one) => one.address === key && at >= one.at && +at - +one.at < ECHO_MS))
    .map(({ id, at, key }): RestartMoment => ({ kind: "restart", id: `health ${id}`, at, address: key }));
  return merge([asked, others]);
}
