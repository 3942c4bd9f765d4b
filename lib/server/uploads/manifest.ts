import type { FileSet } from "@/lib/config/load/file-kinds";
import { db, type Transaction } from "@/lib/server/database/client";
import type { Upload } from "@/lib/server/database/generated/client";
import { readFull, storeBlobs } from "@/lib/server/storage/blobs";
import { withLinksFollowed } from "./links";

export type ManifestEntry = Readonly<{ path: string; hash: string; mode: number; size: number; link?: string }>;

/** Returns the hash of the list of files, which is the same for the same files. */
export async function storeFiles(tx: Transaction, workspaceId: string, files: FileSet): Promise<string> {
  const sorted = [...files].sort(([a], [b]) => (a < b ? -1 : 1));
  const hashes = await storeBlobs(
    tx,
    sorted.map(([path, { content }]) => ({ full: content, series: `${workspaceId} file ${path}` })),
  );
  const entries: ManifestEntry[] = sorted.map(([path, { mode, content, link }], index) => ({
    path,
    hash: hashes[index],
    mode,
    size: content.length,
    link,
  }));
  return (await storeBlobs(tx, [{ full: JSON.stringify(entries), series: `${workspaceId} files` }]))[0];
}

export const readManifest = async ({ manifestHash, purged }: Upload, from?: Transaction): Promise<ManifestEntry[]> =>
  purged ? [] : JSON.parse(String((await readFull([manifestHash], from))[0]));

async function entriesOf(uploadId: string): Promise<Map<string, ManifestEntry>> {
  const upload = await db().upload.findUniqueOrThrow({ where: { id: uploadId } });
  return new Map((await readManifest(upload)).map((entry) => [entry.path, entry]));
}

async function withContents(entries: readonly (readonly [string, ManifestEntry])[]): Promise<FileSet> {
  const contents = await readFull(entries.map(([, { hash }]) => hash));
  return new Map(
    entries.map(([path, { mode, link }], index) => [path, { content: contents[index], mode, ...(link && { link }) }]),
  );
}

/** All of an upload as it was sent, links included. */
export const readUpload = async (uploadId: string): Promise<FileSet> => withContents([...(await entriesOf(uploadId))]);

/** Some of an upload's files, with its links followed. */
export const readFiles = async (uploadId: string, wanted: (path: string) => boolean = () => true): Promise<FileSet> =>
  withContents([...withLinksFollowed(await entriesOf(uploadId))].filter(([path]) => wanted(path)));

export type FileChange = "added" | "changed" | "removed";

/** The paths at which two uploads differ, in order. */
export async function changedFiles(before: Upload, after: Upload): Promise<Map<string, FileChange>> {
  if (before.manifestHash === after.manifestHash) return new Map();
  const hashes = async (upload: Upload): Promise<Map<string, string>> =>
    new Map((await readManifest(upload)).map(({ path, hash, link }) => [path, link ? `link to ${link}` : hash]));
  const [then, now] = [await hashes(before), await hashes(after)];
  const paths = [...new Set([...then.keys(), ...now.keys()])].filter((path) => then.get(path) !== now.get(path));
  return new Map(paths.sort().map((path) => [path, !then.has(path) ? "added" : now.has(path) ? "changed" : "removed"]));
}
