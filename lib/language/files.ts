import { posix } from "node:path";

export type FileInfo = Readonly<{ kind: "file" | "directory"; mode: number }>;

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
}>;

type StoredFile = Readonly<{ content: Buffer; mode: number }>;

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

  function locate(path: string): string {
    const inside = posix.join(".", root, posix.isAbsolute(path) ? posix.relative(cwd, path) : path, ".");
    if (/^~(\/|$)/.test(path) || /^\.\.(\/|$)/.test(inside)) {
      throw new Error(`"${path}" is outside the uploaded files. Put it in the upload and use a relative path.`);
    }
    return inside;
  }

  function missing(kind: string, path: string): never {
    throw new Error(`There is no ${kind} "${path}" among the uploaded files.`);
  }

  return {
    cwd,
    stat(path) {
      const inside = locate(path);
      if (directories.has(inside)) return { kind: "directory", mode: DIRECTORY_MODE };
      const file = files.get(inside);
      return file && { kind: "file", mode: file.mode };
    },
    read: (path) => files.get(locate(path))?.content ?? missing("file", path),
    list: (path) => [...(directories.get(locate(path)) ?? missing("folder", path))].sort(),
  };
}
