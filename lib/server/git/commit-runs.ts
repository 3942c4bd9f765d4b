import type { FileSet } from "@/lib/config/load/file-kinds";
import { authorize, type Grant, plandock } from "@/lib/server/access/authorize";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { GitConnection, Run, Workspace } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { findLastApplied } from "@/lib/server/history/versions";
import { createRun, type NewRun, newRunSchema } from "@/lib/server/runs/create";
import { stageFiles } from "@/lib/server/uploads/manifest";
import { isPlanJson } from "@/lib/server/uploads/rules";
import { findUpload, insertUpload } from "@/lib/server/uploads/uploads";
import { addAuthors } from "./authors";
import { requireConnection } from "./connections";
import type { GitOrigin } from "./origin";

const MOST_COMMITS = 200;

export type Connected = GitConnection & Readonly<{ workspace: Workspace }>;

/**
 * The run whose typed variables a commit's run keeps. That is the branch's last run if it was never applied, so that its
 * authors and its requests for changes hold for the next one too.
 */
async function baseOf(workspace: Workspace, planOnly: boolean): Promise<Run | undefined> {
  const applied = await findLastApplied(workspace);
  const where = { workspaceId: workspace.id, number: { gt: applied?.number }, kind: "plan", planOnly: false } as const;
  const latest = await db().run.findFirst({
    where: { ...where, upload: { source: "git" } },
    orderBy: { number: "desc" },
  });
  return latest && latest.status !== "discarded" && !planOnly ? latest : applied;
}

type Wanted = Readonly<{
  files: FileSet;
  origin: GitOrigin;
  message: string;
  planOnly?: boolean;
  /** Authors beyond those whom the commits name. */
  authorIds?: readonly string[];
}>;

/** Writes what goes with the run, and calls `insert` in the same transaction. */
type Transact = (insert: (tx: Transaction) => Promise<Run>, uploadId: string) => Promise<Run>;

/** Plandock's own run of a commit's files. It is plan-only unless `transact` first makes them the connection's upload. */
export async function createCommitRun(
  { workspace, folder, varFiles }: Connected,
  { files, origin, message, planOnly = false, authorIds = [] }: Wanted,
  transact: Transact = transaction,
): Promise<Run> {
  const grant = await authorize(plandock, "workspace.plan", { workspace: workspace.name });
  const kept = new Map([...files].filter(([, { content }]) => !isPlanJson(content)));
  const isLong = origin.commits.length > MOST_COMMITS;
  const git = isLong ? { ...origin, commits: origin.commits.slice(0, MOST_COMMITS), since: undefined } : origin;
  const entries = await stageFiles(grant.workspace.id, kept);
  const uploadId = await transaction(async (tx) => {
    const upload = await insertUpload(tx, grant, entries, { source: "git", git, authorIds: [...authorIds] });
    await addAuthors(tx, upload, origin);
    return upload.id;
  });
  const basedOnId = (await baseOf(grant.workspace, planOnly))?.id;
  const wanted = newRunSchema.parse({ uploadId, root: folder, varFiles, basedOnId, message, planOnly });
  return createRun(grant, wanted, (insert) => transact(insert, uploadId));
}

export async function branchRun(grant: Grant<"workspace.plan">): Promise<NewRun> {
  const { workspace } = grant;
  const { branch, uploadId, folder, varFiles, problem } = await requireConnection(workspace.id);
  const { git } = await findUpload(
    grant,
    uploadId ?? refuse("conflict", problem ?? `${branch} has not been fetched yet.`),
  );
  const message = git?.commits.find(({ id }) => id === git.commit)?.subject ?? `Plan ${branch}`;
  const basedOnId = (await baseOf(workspace, false))?.id;
  return newRunSchema.parse({ uploadId, root: folder, varFiles, basedOnId, message });
}

/** Plans the branch's files once more, as after a revert or a discarded run. */
export const planBranch = async (grant: Grant<"workspace.plan">): Promise<Run> =>
  createRun(grant, await branchRun(grant));
