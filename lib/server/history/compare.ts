import { compareOutputs, compareResources, graphOfRecords } from "@/lib/review/diff/compare";
import { nameIds } from "@/lib/review/diff/ids";
import { nameableRecords, namer } from "@/lib/review/names";
import type { Review } from "@/lib/review/review";
import { dockerObject } from "@/lib/review/services/objects";
import type { Grant } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import { openReview, type OpenReview } from "@/lib/server/storage/reviews";
import { declaredGraph, handovers, readViews } from "./contents";
import { movesBetween, trailsBetween } from "./moves";
import { heldBy } from "./store";
import { byKey, findVersion, readOutputs } from "./versions";

type Reader = Grant<"workspace.read">;

/** `from` is the earlier. */
export type Range = Readonly<{ from: number; to: number }>;

/** The range that some versions span. One is compared with the current version, and that with the one before it. */
export async function rangeOf({ workspace }: Reader, serials: readonly number[]): Promise<Range> {
  const chosen = new Set(serials);
  if (chosen.size < 2) chosen.add(workspace.serial);
  const [from, to] = [Math.min(...chosen), Math.max(...chosen)];
  for (const serial of [from, to]) await findVersion(workspace.id, serial);
  if (from < to) return { from, to };
  const before = await db().stateVersion.findFirst({
    where: { workspaceId: workspace.id, serial: { lt: to } },
    orderBy: { serial: "desc" },
  });
  return { from: before?.serial ?? 0, to };
}

/** All that differs, in the form of a plan. A record is followed through its moves. */
export async function compareVersions(grant: Reader, { from, to }: Range): Promise<Review> {
  const workspaceId = grant.workspace.id;
  const select = { key: true, recordHash: true, fromSerial: true, untilSerial: true };
  const [earlier, later] = await Promise.all(
    [from, to].map((serial) => db().resourceRevision.findMany({ where: heldBy(workspaceId, serial), select })),
  );
  const views = await readViews([...earlier, ...later]);
  const origins = await movesBetween(workspaceId, from, to);

  const left = new Set(origins.values());
  const unpaired = new Map(earlier.map((revision) => [revision.key, revision]));
  const pairs = later.map((after) => {
    const origin = origins.get(after.key) ?? (left.has(after.key) ? "" : after.key);
    const before = unpaired.get(origin);
    unpaired.delete(origin);
    return { before, after };
  });
  const cameOrWent = [...unpaired.keys(), ...pairs.flatMap(({ before, after }) => (before ? [] : after.key))];
  const trails = cameOrWent.length > 0 ? await trailsBetween(workspaceId, from, to, cameOrWent) : undefined;
  const all = [
    ...pairs.map(({ before, after }) => ({
      before,
      after,
      at: before ? undefined : trails?.entry({ key: after.key, serial: after.fromSerial }),
    })),
    ...Array.from(unpaired.values(), (before) => ({
      before,
      after: undefined,
      at: trails?.exit({ key: before.key, serial: before.untilSerial! }),
    })),
  ];
  const handover = await handovers(
    workspaceId,
    all.flatMap(({ at }) => at?.serial ?? []),
  );
  const sides = all.map(({ before, after }) => ({
    before: before && views.get(before.recordHash),
    after: after && views.get(after.recordHash),
  }));
  const resources = sides.map(nameableRecords);
  const { namesOf, nameOfId } = namer(resources);
  const changes = all.map(({ at }, index) => {
    const change = compareResources(sides[index].before, sides[index].after);
    return {
      ...change,
      ...namesOf(resources[index]),
      ids: nameIds(change.rows, nameOfId),
      kind: (at && handover(at.serial, at.key)) || change.kind,
    };
  });

  const objects = sides.flatMap(({ before, after }, index) =>
    dockerObject(changes[index], () => [before?.attributes, after?.attributes]),
  );
  const drawn = [...later, ...unpaired.values()].map(({ recordHash }) => views.get(recordHash)!);
  return {
    changes: changes.sort(byKey),
    outputs: compareOutputs(await readOutputs(grant, from), await readOutputs(grant, to)),
    graph: graphOfRecords(await declaredGraph(workspaceId, to), drawn),
    drift: [],
    causes: {},
    objects,
  };
}

export async function openComparison(grant: Reader, range: Range): Promise<OpenReview> {
  const workspaceId = grant.workspace.id;
  // A purge is the one thing that changes a version.
  const purges = await db().auditEntry.count({ where: { workspaceId, action: "run.purge" } });
  return openReview(`${workspaceId} ${range.from} ${range.to} ${purges}`, () => compareVersions(grant, range));
}
