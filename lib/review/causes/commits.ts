import type { Cause, Causes } from "./cause";

/** `id` is the short one. `paths` are those of the workspace's files that the commit changed. */
export type NamedCommit = Readonly<{ id: string; paths: readonly string[] }>;

const MOST_NAMED = 3;

/** Commits are known by file and not by line, so where a file has several, each is named as a candidate. */
function withCommit(cause: Cause, commits: readonly NamedCommit[]): Cause {
  const file = cause.kind === "edit" ? cause.location?.file : cause.kind === "file" ? cause.origin : undefined;
  const ids = commits.flatMap(({ id, paths }) => (file && paths.includes(file) ? id : []));
  if (ids.length === 0 || ids.length > MOST_NAMED) return cause;
  return { ...cause, sentence: `${cause.sentence} (commit ${ids.join(" or ")})` };
}

export function namingCommits(causes: Causes, commits: readonly NamedCommit[]): Causes {
  if (commits.length === 0) return causes;
  return Object.fromEntries(
    Object.entries(causes).map(([key, own]) => [key, own.map((cause) => withCommit(cause, commits))]),
  );
}
