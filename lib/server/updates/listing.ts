import { type Actor, type Grant, visibleTo } from "@/lib/server/access/authorize";
import { allows, roleIn } from "@/lib/server/access/permissions";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { ImageUpdate, Prisma } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { type Page, PAGE_SIZE, pageQuery, SHORT_PAGE_SIZE, splitPage } from "@/lib/server/paging";
import type { RunLink } from "@/lib/server/runs/lineage";
import { hasEnded } from "@/lib/server/runs/status";
import { isChecking, readSchedule, scheduleSetting } from "./schedule";

export type UpdateView = Pick<ImageUpdate, "id" | "name" | "digest" | "target" | "step" | "isSkipped" | "note"> &
  Readonly<{
    workspace: string;
    mayPlan: boolean;
    /** The run or the pull request that would bring it, while that is open. A plan-only run has its patch. */
    run?: RunLink & Readonly<{ planOnly: boolean }>;
    pullRequestUrl?: string;
  }>;

export type UpdateList = Readonly<{
  updates: readonly UpdateView[];
  hasMore: boolean;
  skipped: number;
  unchecked: readonly Readonly<{ workspace: string; name: string; reason: string }>[];
  schedule: Readonly<{ everyHours: number; version: string; checkedAt?: string; checking: boolean }>;
}>;

const inView = (actor: Actor): Prisma.WorkspaceWhereInput => ({ archived: false, ...visibleTo(actor) });

const offeredTo = (actor: Actor, isSkipped: boolean): Prisma.ImageUpdateWhereInput => ({
  workspace: inView(actor),
  isOffered: true,
  isSkipped,
  // A new digest can be the image that already runs, as when only another platform's was built again.
  NOT: { step: "digest", run: { is: { status: { in: ["applied", "unchanged"] } } } },
});

export const MOST_COUNTED = 99;

/** It stops at one more than `MOST_COUNTED`. */
export const countUpdates = ({ actor }: Grant<"server.read">): Promise<number> =>
  db().imageUpdate.count({ where: offeredTo(actor, false), take: MOST_COUNTED + 1 });

/** What is on its way to bring an update. */
export async function underWay(
  tx: Transaction,
  { runId, pullRequestUrl: url }: ImageUpdate,
): Promise<Pick<UpdateView, "run" | "pullRequestUrl">> {
  const run = runId ? await tx.run.findUnique({ where: { id: runId } }) : null;
  const isClosed = url && (await tx.pullRequest.count({ where: { url, state: { not: "open" } } })) > 0;
  return {
    run:
      run && (!hasEnded(run) || run.status === "previewed")
        ? { id: run.id, number: run.number, planOnly: run.planOnly }
        : undefined,
    pullRequestUrl: url && !isClosed ? url : undefined,
  };
}

export async function listUpdates(
  { actor }: Grant<"server.read">,
  page: Page,
  areSkipped: boolean,
): Promise<UpdateList> {
  // Read first: a page stops asking once a check has ended, so it must then have what the check found.
  const checking = await isChecking();
  const { rows, hasMore } = splitPage(
    await db().imageUpdate.findMany({
      where: offeredTo(actor, areSkipped),
      include: { workspace: { include: { members: true } } },
      orderBy: [{ workspace: { name: "asc" } }, { name: "asc" }, { id: "asc" }],
      ...pageQuery(page, SHORT_PAGE_SIZE),
    }),
    SHORT_PAGE_SIZE,
  );
  const updates = rows.map(async (row): Promise<UpdateView> => {
    const { id, name, digest, target, step, isSkipped, note, workspace } = row;
    const mayPlan = allows(roleIn(workspace, actor)!, "workspace.plan");
    return {
      id,
      name,
      digest,
      target,
      step,
      isSkipped,
      note,
      workspace: workspace.name,
      mayPlan,
      ...(await underWay(db(), row)),
    };
  });
  const unchecked = await db().uncheckedImage.findMany({
    where: { workspace: inView(actor) },
    select: { name: true, reason: true, workspace: { select: { name: true } } },
    orderBy: { name: "asc" },
    take: PAGE_SIZE,
  });
  const { everyHours, checkedAt } = await readSchedule();
  return {
    updates: await Promise.all(updates),
    hasMore,
    skipped: await db().imageUpdate.count({ where: offeredTo(actor, true) }),
    unchecked: unchecked.map((row) => ({ ...row, workspace: row.workspace.name })),
    schedule: { everyHours, checkedAt, version: scheduleSetting.version(everyHours), checking },
  };
}

export const findUpdate = async (
  tx: Transaction,
  { workspace }: Grant<"workspace.plan">,
  id: number,
): Promise<ImageUpdate> =>
  (await tx.imageUpdate.findUnique({ where: { id, workspaceId: workspace.id, isOffered: true } })) ??
  refuse("not-found", "That update is no longer on offer. Reload the page.");

export const describeUpdate = ({ name, step, target }: ImageUpdate): string =>
  `${name} to ${step === "digest" ? `its new digest ${target.replace(/^\w+:/, "").slice(0, 7)}` : target}`;

export const skipUpdate = (grant: Grant<"workspace.plan">, id: number, isSkipped: boolean): Promise<void> =>
  transaction(async (tx) => {
    const update = await findUpdate(tx, grant, id);
    const { workspaceId, repository, target } = update;
    await tx.imageUpdate.updateMany({ where: { workspaceId, repository, target }, data: { isSkipped } });
    await audit(tx, grant, isSkipped ? "update.skip" : "update.unskip", describeUpdate(update));
  });
