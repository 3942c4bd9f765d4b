import type { Cause, Causes } from "@/lib/review/causes/cause";
import { db } from "@/lib/server/database/client";
import type { Run } from "@/lib/server/database/generated/client";
import { lastAppliedBefore } from "@/lib/server/runs/files";
import { type Commit, shortId } from "./origin";

const MOST_NAMED = 3;

/** Every commit that has changed a run's files since those of the last apply. None, if they are not all known. */
export async function commitsSinceApplied(run: Run): Promise<readonly Commit[]> {
  const { git } = await db().upload.findUniqueOrThrow({ where: { id: run.uploadId } });
  return git?.since && git.since === (await lastAppliedBefore(run))?.upload.git?.commit ? git.commits : [];
}

/** Commits are known by file and not by line, so where a file has several, each is named as a candidate. */
function withCommit(cause: Cause, commits: readonly Commit[]): Cause {
  const file = cause.kind === "edit" ? cause.location?.file : cause.kind === "file" ? cause.origin : undefined;
  const ids = commits.flatMap(({ id, paths }) => (file && paths.includes(file) ? shortId(id) : []));
  if (ids.length === 0 || ids.length > MOST_NAMED) return cause;
  return { ...cause, sentence: `${cause.sentence} (commit ${ids.join(" or ")})` };
}

export const namingCommits = (causes: Causes, commits: readonly Commit[]): Causes =>
  Object.fromEntries(Object.entries(causes).map(([key, own]) => [key, own.map((cause) => withCommit(cause, commits))]));
