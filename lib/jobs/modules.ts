import type { Location } from "@/lib/review/location";

/** A call to a module that the files do not hold. `key` joins the names of the calls that lead to it with dots. */
export type MissingModule = Readonly<{ key: string; source: string; version?: string; location: Location }>;

/** One from git has a `commit`, and an archive a `checksum`. One from a registry has a `version` too. */
export type FetchedModule = Readonly<{
  address: string;
  source: string;
  version?: string;
  commit?: string;
  checksum?: string;
}>;

/** What the server fetched for a run. `filesHash` names a list of files, as an upload's `manifestHash` does. */
export type RunModules = Readonly<{
  filesHash: string;
  fetched: readonly FetchedModule[];
  /** The number of the earlier run that they are taken from, as they were. */
  keptFromRun?: number;
}>;
