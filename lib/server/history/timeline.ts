import type { ChangeView } from "@/lib/review/diff/changes";
import { compareResources } from "@/lib/review/diff/compare";
import type { Grant } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import type { ResourceRevision } from "@/lib/server/database/generated/client";
import { type Page, PAGE_SIZE } from "@/lib/server/paging";
import { handovers, readViews } from "./contents";
import { describeVersions, type VersionListing } from "./versions";

/** What one version did to a resource. */
export type TimelineEntry = Pick<ChangeView, "kind" | "notes" | "rows"> & Readonly<{ version: VersionListing }>;

type Step = Readonly<{ serial: number; before?: ResourceRevision; after?: ResourceRevision }>;

/** The records that a key has had up to a version, newest first. From where one moved in, they are those of its old key. */
async function revisionsOf(workspaceId: string, key: string, serial: number): Promise<ResourceRevision[]> {
  const own = await db().resourceRevision.findMany({
    where: { workspaceId, key, fromSerial: { lte: serial } },
    orderBy: { fromSerial: "desc" },
  });
  const arrival = own.find(({ movedFrom }) => movedFrom);
  if (!arrival?.movedFrom) return own;
  return [
    ...own.slice(0, own.indexOf(arrival) + 1),
    ...(await revisionsOf(workspaceId, arrival.movedFrom, arrival.fromSerial - 1)),
  ];
}

/** The record that a revision became by a move. */
export const movedOnFrom = async ({
  workspaceId,
  key,
  untilSerial,
}: ResourceRevision): Promise<ResourceRevision | undefined> =>
  (untilSerial &&
    (await db().resourceRevision.findFirst({ where: { workspaceId, movedFrom: key, fromSerial: untilSerial } }))) ||
  undefined;

async function stepsOf(workspaceId: string, revisions: readonly ResourceRevision[], serial: number): Promise<Step[]> {
  const moves = await db().resourceRevision.findMany({
    where: { workspaceId, movedFrom: { in: [...new Set(revisions.map(({ key }) => key))] } },
  });
  const movedTo = ({ key, untilSerial }: ResourceRevision): ResourceRevision | undefined =>
    moves.find(({ movedFrom, fromSerial }) => movedFrom === key && fromSerial === untilSerial);
  // One version can move a record away and put a new one at its key.
  const became = (earlier?: ResourceRevision, later?: ResourceRevision): boolean =>
    !!earlier && !!later && earlier.untilSerial === later.fromSerial && (movedTo(earlier) ?? earlier).key === later.key;

  const steps: Step[] = [];
  for (const [index, revision] of revisions.entries()) {
    const { fromSerial, untilSerial } = revision;
    const [later, earlier] = [revisions[index - 1], revisions[index + 1]];
    if (untilSerial && untilSerial <= serial && !became(revision, later))
      steps.push({ serial: untilSerial, before: revision, after: movedTo(revision) });
    steps.push({
      serial: fromSerial,
      before: became(earlier, revision) ? earlier : undefined,
      after: revision,
    });
  }
  return steps;
}

/** How the resource at an address came to be as it is in a version, newest first, through moves and replacements. */
export async function resourceTimeline(
  grant: Grant<"workspace.read">,
  {
    key,
    serial,
    page,
    at,
  }: Readonly<{ key: string; serial: number; page: Page; /** Only this version. */ at?: number }>,
): Promise<{ entries: TimelineEntry[]; hasMore: boolean }> {
  const workspaceId = grant.workspace.id;
  const all = await stepsOf(workspaceId, await revisionsOf(workspaceId, key, serial), serial);
  const steps = all
    .filter((step) => at === undefined || step.serial === at)
    .slice((page - 1) * PAGE_SIZE, page * PAGE_SIZE);
  const views = await readViews(steps.flatMap(({ before, after }) => [before ?? [], after ?? []].flat()));
  const serials = steps.map(({ serial }) => serial);
  const [versions, handover] = [await describeVersions(grant, serials), await handovers(workspaceId, serials)];

  const entries = steps.flatMap(({ serial, before, after }) => {
    const { kind, rows, ...change } = compareResources(
      before && views.get(before.recordHash),
      after && views.get(after.recordHash),
    );
    if (kind === "unchanged") return [];
    return {
      kind: handover(serial, change.key) ?? kind,
      notes: before && after && before.key !== after.key ? [`Moved from ${before.key} to ${after.key}.`] : [],
      rows: rows.filter((row) => row.change !== "same"),
      version: versions.get(serial)!,
    };
  });
  return { entries, hasMore: all.length > page * PAGE_SIZE };
}
