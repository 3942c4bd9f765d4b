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
