import { posix } from "node:path";
import { type FileSet, isComposeFile, isConfiguration } from "@/lib/config/load/file-kinds";
import type { Upload } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { destinationOf, withLinksFollowed } from "./links";
import { readFiles } from "./manifest";

/** An archive or a dropped folder wraps everything in a folder whose name means nothing. */
export function withoutTopFolder<File extends Readonly<{ link?: string }>>(
  files: ReadonlyMap<string, File>,
): ReadonlyMap<string, File> {
  const tops = new Set(Array.from(files.keys(), (path) => path.slice(0, path.indexOf("/") + 1)));
  const [top] = tops;
  if (tops.size !== 1 || !top) return files;
  const inner = new Map(Array.from(files, ([path, file]) => [path.slice(top.length), file]));
  // A link may spell its way through the folder's name.
  const breaks = (path: string): boolean =>
    "problem" in destinationOf(path, inner) && "path" in destinationOf(top + path, files);
  return [...inner].some(([path, { link }]) => link && breaks(path)) ? files : inner;
}

const isOwnConfiguration = (path: string): boolean => isConfiguration(path) && !/(^|\/)\./.test(path);

/** The paths that a file's `source` arguments name. A pattern, not the parser, so that a syntax error is left to the plan. */
export const localSources = (path: string, content: Uint8Array): string[] =>
  Array.from(String(content).matchAll(/\bsource"?[ \t]*[=:][ \t]*"(\.[^"\n\0]*)"/g), ([, source]) =>
    posix.join(posix.dirname(path), source, "."),
  );

/** The folders that could be the root module: the top one if it has a configuration, else those that nothing calls as a module. */
export function rootFolders(files: FileSet): string[] {
  const configurations = [...withLinksFollowed(files)].filter(([path]) => isOwnConfiguration(path));
  const folders = [...new Set(configurations.map(([path]) => posix.dirname(path)))].sort();
  if (folders.includes(".")) return ["."];
  const called = configurations.flatMap(([path, { content }]) => localSources(path, content));
  const uncalled = folders.filter((folder) => !called.includes(folder));
  return uncalled.length > 0 ? uncalled : folders;
}

/** Compose files with no configuration beside them. */
export const needsConverting = (files: FileSet, otherPaths: readonly string[] = []): boolean =>
  [...files.keys(), ...otherPaths].some(isComposeFile) && rootFolders(files).length === 0;

export const refuseUnconverted = (): never =>
  refuse(
    "invalid",
    "Compose files must be converted before they are planned. Drop them on New run, or run plandock convert -out=. in their folder and send that.",
  );

export const rootsOf = async ({ id }: Upload): Promise<string[]> => rootFolders(await readFiles(id, isConfiguration));

export async function chooseRoot(upload: Upload, wanted: string | undefined): Promise<string> {
  const files = await readFiles(upload.id, isConfiguration);
  const roots = rootFolders(files);
  if (roots.length === 0) refuseUnconverted();
  if (wanted === undefined) {
    return roots.length === 1
      ? roots[0]
      : refuse("invalid", `The upload has several configurations: ${roots.join(", ")}. Say which is the root.`);
  }
  const root = posix.join(wanted, ".");
  const exists = [...files.keys()].some((path) => posix.dirname(path) === root);
  return exists ? root : refuse("invalid", `The folder ${wanted} has no .tf file. These have: ${roots.join(", ")}.`);
}
