import { isConfiguration } from "@/lib/config/load/file-kinds";

const depth = (path: string): number => path.split("/").length;

/** The file to open when nothing says which. */
export function firstFile(paths: readonly string[]): string {
  const candidates = paths
    .filter(isConfiguration)
    .sort((a, b) => depth(a) - depth(b) || Number(b.endsWith("main.tf")) - Number(a.endsWith("main.tf")));
  return candidates[0] ?? paths[0] ?? "";
}
