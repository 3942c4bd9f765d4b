import { isConfiguration } from "@/lib/config/load/file-kinds";
import type { RunFiles } from "@/lib/server/runs/files";

export type ListedFile = RunFiles["files"][number];

export const folderOf = (path: string): string => path.slice(0, Math.max(path.lastIndexOf("/"), 0)) || ".";

export const isOfRootModule = (path: string, root: string): boolean => folderOf(path) === root && isConfiguration(path);

/** Changed files lead. Then the folder that was planned comes first, and in it the configuration. */
export function inReadingOrder(files: readonly ListedFile[], root: string): ListedFile[] {
  function distance(path: string): number {
    if (isOfRootModule(path, root)) return /(^|\/)main\.tf$/.test(path) ? 0 : 1;
    return root === "." || path.startsWith(`${root}/`) ? 2 : 3;
  }
  return files
    .map((file) => ({ file, distance: distance(file.path) }))
    .sort(
      (one, other) =>
        Number(!one.file.change) - Number(!other.file.change) ||
        one.distance - other.distance ||
        (one.file.path < other.file.path ? -1 : 1),
    )
    .map(({ file }) => file);
}
