// Who reads what today, for a workspace's settings and its overview.
import { groupBy } from "@/lib/collections/maps";
import type { Grant } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import type { OutputRead, OutputShare, Prisma } from "@/lib/server/database/generated/client";
import { changedSince } from "./reads";
import { visibleNames } from "./run-outputs";
import { shareVersion } from "./shares";

/** What a reader's applied configuration has from a source. Null `names` stand for all. */
export type Standing = Readonly<{ names: readonly string[] | null; serial: number; changed: readonly string[] }>;

/** One reader and one source. With no `share`, the sharing has ended under a configuration that still reads. */
export type Relation = Readonly<{
  /** Of the other workspace. */
  id: string;
  name?: string;
  share?: Readonly<{ includesSensitive: boolean; version: string }>;
  standing?: Standing;
}>;

async function standingOf(reads: readonly OutputRead[], readerId: string): Promise<Standing> {
  const changed = await Promise.all(reads.map((read) => changedSince(db(), read, readerId)));
  const union = (lists: readonly (readonly string[] | null | undefined)[]): string[] =>
    [...new Set(lists.flatMap((list) => list ?? []))].sort();
  return {
    names: reads.every(({ names }) => names) ? union(reads.map(({ names }) => names)) : null,
    serial: Math.min(...reads.map(({ serial }) => serial)),
    changed: union(changed),
  };
}

async function relations(
  { workspace, actor }: Grant<"workspace.read" | "workspace.settings">,
  other: "sourceId" | "readerId",
  ownReads: Prisma.OutputReadWhereInput,
): Promise<Relation[]> {
  const own = other === "sourceId" ? { readerId: workspace.id } : { sourceId: workspace.id };
  const shares = new Map<string, OutputShare>();
  for (const share of await db().outputShare.findMany({ where: own })) shares.set(share[other], share);
  const rows = await db().outputRead.findMany({
    where: { ...ownReads, isCurrent: true },
    include: { run: { select: { workspaceId: true } } },
  });
  const reads = groupBy(rows, ({ sourceId, run }) => (other === "sourceId" ? sourceId : run.workspaceId));
  const ids = [...new Set([...shares.keys(), ...reads.keys()])];
  const names = await visibleNames(actor, ids);
  const found: Relation[] = [];
  for (const id of ids) {
    const [share, current] = [shares.get(id), reads.get(id)];
    found.push({
      id,
      name: names.get(id),
      share: share && { includesSensitive: share.includesSensitive, version: shareVersion(share) },
      standing: current && (await standingOf(current, current[0].run.workspaceId)),
    });
  }
  return found.sort((one, another) => (one.name ?? "").localeCompare(another.name ?? ""));
}

export const listReaders = (grant: Grant<"workspace.settings">): Promise<Relation[]> =>
  relations(grant, "readerId", { sourceId: grant.workspace.id });

export const listSources = (grant: Grant<"workspace.read" | "workspace.settings">): Promise<Relation[]> =>
  relations(grant, "sourceId", { run: { workspaceId: grant.workspace.id } });
