import type { ChangeKind } from "@/lib/review/diff/kinds";
import type { GraphNode } from "@/lib/review/graph/graph";
import type { ResourceView } from "@/lib/review/resources";
import { batches } from "@/lib/server/database/batches";
import { db } from "@/lib/server/database/client";
import { openPlan } from "@/lib/server/runs/plans";
import { readRedacted } from "@/lib/server/storage/blobs";
import { configurationOf } from "./versions";

/** Each distinct record once, by its hash. */
export async function readViews(
  revisions: readonly Readonly<{ recordHash: string }>[],
): Promise<Map<string, ResourceView>> {
  const hashes = [...new Set(revisions.map(({ recordHash }) => recordHash))];
  return new Map((await readRedacted<ResourceView>(hashes)).map((view, index) => [hashes[index], view]));
}

/** The graph of the configuration that a version stands for. */
export async function declaredGraph(workspaceId: string, serial: number): Promise<readonly GraphNode[]> {
  const run = serial > 0 ? await configurationOf(workspaceId, serial) : undefined;
  return run?.planHash ? (await openPlan(run)).review.graph : [];
}

/** A record that is gone may have been forgotten, and a new one imported. Only the plans of these versions can tell. */
export async function handovers(
  workspaceId: string,
  serials: Iterable<number>,
): Promise<(serial: number, key: string) => ChangeKind | undefined> {
  const kinds = new Map<string, ChangeKind>();
  for (const batch of batches([...new Set(serials)])) {
    const versions = await db().stateVersion.findMany({
      where: { workspaceId, serial: { in: batch } },
      select: { serial: true, run: { select: { summary: true, planHash: true } } },
    });
    for (const { serial, run } of versions) {
      if (!run.summary?.kinds.import && !run.summary?.kinds.forget) continue;
      for (const { key, kind } of (await openPlan(run)).review.changes)
        if (kind === "import" || kind === "forget") kinds.set(`${serial} ${key}`, kind);
    }
  }
  return (serial, key) => kinds.get(`${serial} ${key}`);
}
