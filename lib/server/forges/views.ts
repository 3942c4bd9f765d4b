// What pages say of pull requests. They read only rows, and never wait for the forge.
import type { Revision } from "@/lib/review/diff/revisions";
import type { Grant } from "@/lib/server/access/authorize";
import { db } from "@/lib/server/database/client";
import type { Preview, PullRequest, Run } from "@/lib/server/database/generated/client";
import type { CommitView } from "@/lib/server/git/status";
import { commitUrl } from "@/lib/server/git/url";
import type { RunLink } from "@/lib/server/runs/lineage";
import { nameState } from "@/lib/server/runs/state-names";
import { pullRequestName } from "./address";
import { BRANCH_RUNS, previewRun, revisionsSincePreview } from "./previews";

const MOST_OPEN = 100;
const MOST_MERGED = 5;
const MOST_REVISIONS = 20;

export type OpenPullRequest = Readonly<Pick<PullRequest, "number" | "title" | "author" | "url">> &
  Readonly<Pick<Preview, "state" | "problem"> & { commit: CommitView; run?: RunLink & Readonly<{ label: string }> }>;

export type PullRequestList = Readonly<{ failure: string | null; open: readonly OpenPullRequest[] }>;

const linkTo = ({ id, number }: Run): RunLink => ({ id, number });

/** Those that change the workspace's files, newest first. */
export async function listPullRequests({ workspace }: Grant<"workspace.read">): Promise<PullRequestList> {
  const where = { repository: { connections: { some: { workspaceId: workspace.id } } } };
  const link = await db().forgeLink.findFirst({ where, include: { repository: true } });
  if (!link) return { failure: null, open: [] };
  const previews = await db().preview.findMany({
    where: {
      workspaceId: workspace.id,
      state: { not: "untouched" },
      pullRequest: { repositoryId: link.repositoryId, state: "open" },
    },
    include: { pullRequest: true },
    orderBy: { pullRequest: { number: "desc" } },
    take: MOST_OPEN,
  });
  const open = previews.map(async (preview): Promise<OpenPullRequest> => {
    const { pullRequest, state, problem, head } = preview;
    const { number, title, author, url } = pullRequest;
    const run = state === "planned" ? await previewRun(preview) : undefined;
    return {
      ...{ number, title, author, url, state, problem },
      commit: { id: head, href: commitUrl(link.repository, head) },
      run: run && { ...linkTo(run), label: nameState(run).label },
    };
  });
  return { failure: link.failure, open: await Promise.all(open) };
}

export type MergedPullRequest = Readonly<Pick<PullRequest, "title" | "url">> &
  Readonly<{
    name: string;
    /** Set if its last commit was planned. */
    preview?: RunLink;
    /** Set once this run has a plan too. */
    revisions?: Readonly<{ count: number; some: readonly Revision[] }>;
  }>;

/** The pull requests whose merges a run would bring, newest first. */
export async function mergedPullRequests(run: Run): Promise<MergedPullRequest[]> {
  const previews = await db().preview.findMany({
    where: { workspaceId: run.workspaceId, firstRun: { lte: run.number }, lastRun: { gte: run.number } },
    include: { pullRequest: true, connection: { include: { repository: true } } },
    orderBy: { firstRun: "desc" },
    take: MOST_MERGED,
  });
  if (previews.length === 0 || !(await db().run.count({ where: { id: run.id, ...BRANCH_RUNS } }))) return [];
  return Promise.all(
    previews.map(async (preview) => {
      const { number, title, url, head } = preview.pullRequest;
      const previewed = preview.head === head ? await previewRun(preview) : undefined;
      const revisions = await revisionsSincePreview(previewed, run);
      return {
        ...{ title, url, name: pullRequestName(preview.connection.repository.forge, number) },
        preview: previewed?.planHash ? linkTo(previewed) : undefined,
        revisions: revisions && { count: revisions.length, some: revisions.slice(0, MOST_REVISIONS) },
      };
    }),
  );
}
