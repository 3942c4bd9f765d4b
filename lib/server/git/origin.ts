import type { Forge } from "@/lib/server/database/generated/enums";

export type Commit = Readonly<{
  id: string;
  subject: string;
  author: string;
  /** Its author's and its co-authors', in lower case. */
  emails: readonly string[];
  /** Which of the workspace's files it changed. */
  paths: readonly string[];
}>;

/** Where an upload's files were fetched from. It outlives the connection, so it names the repository by its URL. */
export type GitOrigin = Readonly<{
  url: string;
  forge: Forge | null;
  branch: string;
  commit: string;
  /** Those that changed the files, newest first. Their authors are the run's. */
  commits: readonly Commit[];
  /** The logins that the forge gives for those commits' authors, once it has been asked. */
  accounts?: readonly string[];
  /** Set if `commits` are all that there have been since this commit, which was live. */
  since?: string;
  /** Set if the files are those of `commit` merged into `base`. `mergedPaths` are those that `commit` has otherwise. */
  pullRequest?: Readonly<{
    number: number;
    url: string;
    base: string;
    mergedPaths: readonly string[];
    /** Of the files and the state that it was planned with, so that it is not planned twice with the same. */
    inputs?: string;
  }>;
}>;

/** What of a repository a workspace reads, by which to tell whether a commit concerns it. */
export type Footprint = Readonly<{
  /** The last commit that it was found to hold for. */
  commit: string;
  /** Its folder, its modules, what its links point to, and the paths that are listed for it. */
  paths: readonly string[];
  /** Of git's listing of those paths, so that most commits are passed over with no file read. */
  listingHash: string;
  /** Of what is left once ignored files are left out. */
  filesHash: string;
}>;

/** What an admin chooses of a repository's files. */
export type Selection = Readonly<{ folder: string; varFiles: readonly string[]; paths: readonly string[] }>;

export const shortId = (commit: string): string => commit.slice(0, 7);
