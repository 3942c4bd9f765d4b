import type { FileSet } from "@/lib/config/load/file-kinds";
import { refuse } from "@/lib/server/errors";
import { Collector } from "@/lib/server/uploads/collector";
import { isClutter } from "@/lib/server/uploads/rules";
import type { Clone, Entry } from "./clone";

const LFS_POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n/;
const LONGEST_POINTER = 1024;

/** Entries as the files of an upload, under all of an upload's rules. */
export async function readEntries(clone: Clone, listed: readonly Entry[]): Promise<FileSet> {
  const entries = listed.filter(({ path }) => !isClutter(path));
  const way = "Commit what it stands for, or list it in .terraformignore if the configuration does not read it.";
  const submodule = entries.find(({ kind }) => kind === "submodule");
  if (submodule) refuse("invalid", `${submodule.path} is a submodule, which Plandock does not fetch. ${way}`);
  const contents = await clone.read(entries);
  const collector = new Collector();
  for (const [index, { path, kind, mode }] of entries.entries()) {
    const content = contents[index];
    if (content.length < LONGEST_POINTER && LFS_POINTER.test(String(content)))
      refuse("invalid", `${path} is a Git LFS pointer, and Plandock does not fetch from LFS. ${way}`);
    if (kind === "link") collector.addLink(path, String(content));
    else await collector.addFile(path, () => [content], mode);
  }
  return collector.finish();
}
