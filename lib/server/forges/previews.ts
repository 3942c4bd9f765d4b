// A preview is what one pull request means for one workspace.
import { z } from "zod";
import { type Revision, revisionsBetween } from "@/lib/review/diff/revisions";
import { type Grant, plandock } from "@/lib/server/access/authorize";
import { audit } from "@/lib/server/audit/audit";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { Preview, Run } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { plansEverything } from "@/lib/server/gate/authors";
import { shortId } from "@/lib/server/git/origin";
import { countChange } from "@/lib/server/health/change-count";
import { refuseIfArchived } from "@/lib/server/runs/create";
import { openPlan } from "@/lib/server/runs/plans";
import { advance } from "@/lib/server/runs/status";
import { listPullRequestsNow } from "./wake";

/** The runs that a branch's commits made, and those that planned them again. */
export const BRANCH_RUNS = { kind: "plan", planOnly: false, upload: { source: "git" } } as const;

/** The latest whole plan of a preview's files: someone may have planned them again, as after setting a variable. */
export async function previewRun({ workspaceId, uploadId }: Preview): Promise<Run | undefined> {
  if (!uploadId) return undefined;
  const runs = await db().run.findMany({ where: { workspaceId, uploadId, kind: "plan" }, orderBy: { number: "desc" } });
  return runs.find(({ options }) => plansEverything(options));
}

export async function endRuns(
  tx: Transaction,
  preview: Preview | undefined,
  move: "discard" | "supersede",
  note: string,
): Promise<void> {
  if (!preview?.uploadId) return;
  const { workspaceId, uploadId } = preview;
  for (const run of await tx.run.findMany({ where: { workspaceId, uploadId, status: { in: ["queued", "planning"] } } }))
    await advance(tx, run, move, { by: plandock.email, note });
}

/** How a merged commit's plan differs from the previewed one. Undefined unless both have a plan. */
export async function revisionsSincePreview(previewed: Run | undefined, merged: Run): Promise<Revision[] | undefined> {
  if (!previewed?.planHash || !merged.planHash) return undefined;
  return revisionsBetween((await openPlan(previewed)).review, (await openPlan(merged)).review);
}

export const previewRequestSchema = z.object({ number: z.int32().positive(), commit: z.string().max(64) });

/** A planner's click. It holds for the commit that they were shown, and for no later one. */
export const planPullRequest = (
  grant: Grant<"workspace.plan">,
  { number, commit }: z.output<typeof previewRequestSchema>,
): Promise<void> =>
  transaction(async (tx) => {
    refuseIfArchived(grant.workspace);
    const workspaceId = grant.workspace.id;
    const forgeLink = { repository: { connections: { some: { workspaceId } } } };
    const { pullRequest, pullRequestId } =
      (await tx.preview.findFirst({
        where: { workspaceId, pullRequest: { number, forgeLink } },
        include: { pullRequest: true },
      })) ?? refuse("not-found", "This workspace has no such pull request.");
    if (pullRequest.state !== "open") refuse("conflict", `That pull request has been ${pullRequest.state}.`);
    if (pullRequest.head !== commit)
      refuse("conflict", `That pull request has a newer commit, ${shortId(pullRequest.head)}. Read that one first.`);
    await tx.preview.updateMany({
      where: { pullRequestId, workspaceId },
      data: { state: "asked", allowedHead: commit },
    });
    await listPullRequestsNow(tx, pullRequest.repositoryId);
    await countChange(tx, { id: workspaceId });
    await audit(tx, grant, "pull-request.plan", `commit ${shortId(commit)} of pull request ${number}`);
  });
