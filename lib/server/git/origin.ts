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
  /** Those that changed the files since the workspace's last apply, newest first. */
  commits: readonly Commit[];
}>;

/** What of a repository a workspace reads, by which to tell whether a commit concerns it. */
export type Footprint = Readonly<{
  /** Its folder, its modules, what its links point to, and the paths that are listed for it. */
  paths: readonly string[];
  /** Of git's listing of those paths, so that most commits are passed over with no file read. */
  listingHash: string;
  /** Of what is left once ignored files are left out. */
  filesHash: string;
}>;
