import { posix } from "node:path";
import { remember } from "@/lib/collections/maps";
import { followLinks } from "./links";

export type FileInfo = Readonly<{ kind: "file" | "directory"; mode: number }>;

/** What a folder holds under a name. An upload's files have no times. */
export type FolderEntry = Readonly<(FileInfo | { kind: "link"; target: string }) & { modified?: Date }>;

/**
 * The files that a configuration may read. Paths use "/" and are absolute or relative to the root module.
 * A path that may not be opened, or does not exist for `read` and `list`, throws an Error fit to show.
 */
export type Files = Readonly<{
  /** What `path.cwd` and `abspath` report. */
  cwd: string;
  /** What `~` expands to; the server has none. */
  home?: string;
  stat(path: string): FileInfo | undefined;
  read(path: string): Buffer;
  list(directory: string): readonly string[];
  /** As `stat`, but a symbolic link is not followed. A socket, a pipe or a device counts as absent. */
  entry(path: string): FolderEntry | undefined;
  /** Whether Plandock itself keeps secrets there. What gathers a whole folder leaves these out. */
  isOwn(path: string): boolean;
}>;

/** Where `push` puts the files of variables that come from elsewhere. */
export const SENT_VARIABLES = ".var-files";

/** The CLI's folder beside a state file. */
export const OWN_FOLDER = ".plandock";

/** What `isOwn` can tell from a name alone. A state elsewhere may be the user's to use, such as a test's sample. */
export const isOwnName = (name: string, isInRoot: boolean): boolean =>
  name === OWN_FOLDER || name === SENT_VARIABLES || (isInRoot && /\.tfstate(\.|$)/.test(name));

/** With `link` it is a symbolic link to that, and has no content. */
export type StoredFile = Readonly<{ content: Buffer; mode: number; link?: string }>;

const DIRECTORY_MODE = 0o755;

/** `root` is the root module's folder among the files, and `cwd` the absolute path that it goes by. */
export function memoryFiles(
  files: ReadonlyMap<string, StoredFile>,
  { root, cwd }: Readonly<{ root: string; cwd: string }>,
): Files {
  const directories = new Map<string, Set<string>>([[".", new Set()]]);
  for (const file of files.keys()) {
    for (let path = file; path !== posix.dirname(path); path = posix.dirname(path)) {
      const parent = posix.dirname(path);
      directories.set(parent, (directories.get(parent) ?? new Set<string>()).add(posix.basename(path)));
    }
  }

  const hasLinks = [...files.values()].some(({ link }) => link !== undefined);

  function fromTop(path: string): string {
    const inside = posix.join(".", root, posix.isAbsolute(path) ? posix.relative(cwd, path) : path, ".");
    if (/^~(\/|$)/.test(path) || /^\.\.(\/|$)/.test(inside)) {
      throw new Error(`"${path}" is outside the uploaded files. Put it in the upload and use a relative path.`);
    }
    return inside;
  }

  /** Undefined if a link leads out of the upload or in a circle: like one that dangles, it leads to no file. */
  function follow(inside: string): string | undefined {
    if (!hasLinks) return inside;
    const destination = followLinks(inside, (path) => files.get(path)?.link);
    return "path" in destination ? destination.path : undefined;
  }
  // Thousands of instances may read one template.
  const places = new Map<string, string>();
  const locate = (path: string): string => remember(places, path, () => follow(fromTop(path)) ?? "");

  function infoAt(inside: string): FileInfo | undefined {
    if (directories.has(inside)) return { kind: "directory", mode: DIRECTORY_MODE };
    const file = files.get(inside);
    return file && { kind: "file", mode: file.mode };
  }

  function missing(kind: string, path: string): never {
    throw new Error(`There is no ${kind} "${path}" among the uploaded files.`);
  }

  return {
    cwd,
    stat: (path) => infoAt(locate(path)),
    read: (path) => files.get(locate(path))?.content ?? missing("file", path),
    list: (path) => [...(directories.get(locate(path)) ?? missing("folder", path))].sort(),
    entry(path) {
      const folder = follow(posix.dirname(fromTop(path)));
      if (folder === undefined) return undefined;
      const inside = posix.join(folder, posix.basename(fromTop(path)));
      const target = files.get(inside)?.link;
      return target === undefined ? infoAt(inside) : { kind: "link", target };
    },
    isOwn: (path) => isOwnName(posix.basename(path), posix.dirname(fromTop(path)) === fromTop(".")),
  };
}
