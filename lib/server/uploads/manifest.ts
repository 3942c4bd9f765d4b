import type { FileSet } from "@/lib/config/load/file-kinds";
import { db, type Transaction } from "@/lib/server/database/client";
import type { Upload } from "@/lib/server/database/generated/client";
import { readFull, storeBlobs } from "@/lib/server/storage/blobs";

export type ManifestEntry = Readonly<{ path: string; hash: string; mode: number; size: number }>;

/** Returns the hash of the list of files, which is the same for the same files. */
export async function storeFiles(tx: Transaction, workspaceId: string, files: FileSet): Promise<string> {
  const sorted = [...files].sort(([a], [b]) => (a < b ? -1 : 1));
  const hashes = await storeBlobs(
    tx,
    sorted.map(([path, { content }]) => ({ full: content, series: `${workspaceId} file ${path}` })),
  );
  const entries: ManifestEntry[] = sorted.map(([path, { mode, content }], index) => ({
    path,
    hash: hashes[index],
    mode,
    size: content.length,
  }));
  return (await storeBlobs(tx, [{ full: JSON.stringify(entries), series: `${workspaceId} files` }]))[0];
}

export const readManifest = async ({ manifestHash, purged }: Upload, from?: Transaction): Promise<ManifestEntry[]> =>
  purged ? [] : JSON.parse(String((await readFull([manifestHash], from))[0]));

export async function readFiles(uploadId: string, wanted: (path: string) => boolean = () => true): Promise<FileSet> {
  const upload = await db().upload.findUniqueOrThrow({ where: { id: uploadId } });
  const entries = (await readManifest(upload)).filter(({ path }) => wanted(path));
  const contents = await readFull(entries.map(({ hash }) => hash));
  return new Map(entries.map(({ path, mode }, index) => [path, { content: contents[index], mode }]));
}
