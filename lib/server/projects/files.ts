// Compares the files of runs in different workspaces.
import { posix } from "node:path";
import { holdsOnlyValues } from "@/lib/config/load/file-kinds";
import type { Transaction } from "@/lib/server/database/client";
import type { Run, Upload } from "@/lib/server/database/generated/client";
import { readManifest } from "@/lib/server/uploads/manifest";

export type RunFiles = Pick<Run, "root" | "modules"> & Readonly<{ upload: Pick<Upload, "manifestHash" | "purged"> }>;

/** What each file is by its path, and each fetched module by its address. */
export type Contents = Readonly<{
  root: string;
  files: ReadonlyMap<string, string>;
  modules: ReadonlyMap<string, string>;
}>;

/** Variable files and state files are each workspace's own, so they are left out. */
export async function contentsOf(tx: Transaction, { root, upload, modules }: RunFiles): Promise<Contents> {
  const entries = (await readManifest(upload, tx)).filter(({ path }) => !holdsOnlyValues(path));
  return {
    root,
    files: new Map(entries.map(({ path, hash, link }) => [path, link ? `link to ${link}` : hash])),
    modules: new Map(modules?.fetched.map(({ address, commit, checksum }) => [address, `${commit} ${checksum}`])),
  };
}

const isIn = (folder: string, path: string): boolean => path.startsWith(`${posix.join(folder, ".")}/`);

/** A workspace that plans `envs/prod` from git has no `envs/staging`. Such a folder has no counterpart to differ from. */
function comparable(own: Contents, other: Contents): ReadonlyMap<string, string> {
  if (own.root === other.root || [...other.files.keys()].some((path) => isIn(own.root, path))) return own.files;
  const shared = [...own.files].filter(([path]) => !isIn(own.root, path));
  return shared.length > 0 ? new Map(shared) : own.files;
}

/** The paths of the files, and then the addresses of the fetched modules, that are not the same in both. */
export function differingFiles(one: Contents, other: Contents): string[] {
  const [ours, theirs] = [comparable(one, other), comparable(other, one)];
  const paths = [...new Set([...ours.keys(), ...theirs.keys()])].filter((path) => ours.get(path) !== theirs.get(path));
  const modules = [...one.modules].filter(([address, pin]) => (other.modules.get(address) ?? pin) !== pin);
  return [...paths.sort(), ...modules.map(([address]) => address)];
}
