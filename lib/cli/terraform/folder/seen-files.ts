import { createHash } from "node:crypto";
import { posix } from "node:path";
import type { FileInfo, Files } from "@/lib/language/files";

// Of a larger file only the hash is kept, which still tells whether it has changed.
const LARGEST_KEPT_FILE = 2 ** 18;
const MOST_KEPT_BYTES = 2 ** 23;

/** What expressions learned from the disk, by path. */
export type SeenFiles = Readonly<{
  stats: [string, FileInfo | null][];
  lists: [string, readonly string[]][];
  reads: [string, Readonly<{ hash: string; content?: string }>][];
}>;

const hashOf = (content: Buffer): string => createHash("sha256").update(content).digest("base64");

/** Files that note the first answer to each question. */
export function watchFiles(disk: Files): Files & Readonly<{ seen(): SeenFiles }> {
  const [stats, lists] = [new Map<string, FileInfo | null>(), new Map<string, readonly string[]>()];
  const reads = new Map<string, SeenFiles["reads"][number][1]>();
  let kept = 0;
  return {
    ...disk,
    seen: () => ({ stats: [...stats], lists: [...lists], reads: [...reads] }),
    stat(path) {
      const found = disk.stat(path);
      if (!stats.has(path)) stats.set(path, found ?? null);
      return found;
    },
    list(path) {
      const names = disk.list(path);
      if (!lists.has(path)) lists.set(path, names);
      return names;
    },
    read(path) {
      const content = disk.read(path);
      if (reads.has(path)) return content;
      const isKept = content.length <= LARGEST_KEPT_FILE && (kept += content.length) <= MOST_KEPT_BYTES;
      reads.set(path, { hash: hashOf(content), content: isKept ? content.toString("base64") : undefined });
      return content;
    },
  };
}

/** The disk as it was seen. What no one looked at then is as it is now, unless its folder did not list it. */
export function filesAsSeen(seen: SeenFiles, cwd: string, disk: Files): Files {
  const [stats, lists, reads] = [new Map(seen.stats), new Map(seen.lists), new Map(seen.reads)];
  const wasAbsent = (path: string): boolean => lists.get(posix.dirname(path))?.includes(posix.basename(path)) === false;
  return {
    ...disk,
    cwd,
    stat: (path) => (stats.has(path) ? (stats.get(path) ?? undefined) : wasAbsent(path) ? undefined : disk.stat(path)),
    list: (path) => lists.get(path) ?? disk.list(path),
    read(path) {
      const { hash, content } = reads.get(path) ?? {};
      if (hash === undefined) return disk.read(path);
      if (content !== undefined) return Buffer.from(content, "base64");
      const now = disk.stat(path) && disk.read(path);
      return now && hashOf(now) === hash ? now : Buffer.from(hash);
    },
  };
}
