import type { FileSet } from "@/lib/config/load/file-kinds";
import type { RunModules } from "@/lib/jobs/modules";
import { db, type Transaction } from "@/lib/server/database/client";
import type { Upload } from "@/lib/server/database/generated/client";
import { collectYoungGarbage } from "@/lib/server/garbage";
import { LARGEST_IN_ONE_ROW, readFull, storeBlobs } from "@/lib/server/storage/blobs";
import { letOthersIn } from "@/lib/server/pacing";
import { requireBlobs, stageBlobs } from "@/lib/server/storage/staging";
import { withLinksFollowed } from "./links";
import { bytesOf } from "./spool";

export type ManifestEntry = Readonly<{ path: string; hash: string; mode: number; size: number; link?: string }>;

const seriesOf = (workspaceId: string, path: string): string => `${workspaceId} file ${path}`;

export const LONG_LIST = 500;

const manifestBlob = (workspaceId: string, entries: readonly ManifestEntry[]): { full: string; series: string } => ({
  full: JSON.stringify(entries.toSorted((a, b) => (a.path < b.path ? -1 : 1))),
  series: `${workspaceId} files`,
});

const listed = (files: FileSet, hashes: readonly string[]): ManifestEntry[] =>
  Array.from(files, ([path, file], index) => ({
    path,
    hash: hashes[index],
    mode: file.mode,
    size: bytesOf(file).length,
    link: file.link,
  }));

/** Stores files without holding anyone up. A transaction can then name them. */
export async function stageFiles(workspaceId: string, files: FileSet): Promise<ManifestEntry[]> {
  const blobs = Array.from(files, ([path, file]) => ({ full: bytesOf(file), series: seriesOf(workspaceId, path) }));
  return listed(files, await stageBlobs(blobs));
}

/** Returns the hash of the list of files, which is the same for the same files. They are stored already. */
export async function storeManifest(
  tx: Transaction,
  workspaceId: string,
  entries: readonly ManifestEntry[],
): Promise<string> {
  await requireBlobs(
    tx,
    entries.map(({ hash }) => hash),
  );
  return (await storeBlobs(tx, [manifestBlob(workspaceId, entries)]))[0];
}

/** Takes the writing of a long list out of the transaction that will store it. */
export async function stageManifest(workspaceId: string, entries: readonly ManifestEntry[]): Promise<void> {
  if (entries.length <= LONG_LIST) return;
  await letOthersIn();
  await stageBlobs([manifestBlob(workspaceId, entries)]);
  await letOthersIn();
}

export const readManifest = async (
  { manifestHash, purged }: Pick<Upload, "manifestHash" | "purged">,
  from?: Transaction,
): Promise<ManifestEntry[]> => (purged ? [] : JSON.parse(String((await readFull([manifestHash], from))[0])));

type Modules = RunModules | null | undefined;
type Entries = ReadonlyMap<string, ManifestEntry>;

const byPath = (entries: readonly ManifestEntry[]): Entries => new Map(entries.map((entry) => [entry.path, entry]));

export const readModulesManifest = async (modules: Modules, from?: Transaction): Promise<ManifestEntry[]> =>
  modules ? readManifest({ manifestHash: modules.filesHash, purged: false }, from) : [];

const moduleFolderOf = (path: string): string | undefined => /^(.*?\/)??\.terraform\/modules\/[^/]+/.exec(path)?.[0];

/** A fetched module takes the place of all that `own` has in its folder. */
export function withModules<Item>(
  own: ReadonlyMap<string, Item>,
  fetched: ReadonlyMap<string, Item>,
): ReadonlyMap<string, Item> {
  if (fetched.size === 0) return own;
  const folders = new Set(Array.from(fetched.keys(), moduleFolderOf));
  return new Map([...[...own].filter(([path]) => !folders.has(moduleFolderOf(path) ?? "")), ...fetched]);
}

/** An upload's files, with the modules that were fetched for a run of it. */
export async function entriesOf(uploadId: string, modules?: Modules): Promise<Entries> {
  const upload = await db().upload.findUniqueOrThrow({ where: { id: uploadId } });
  return withModules(byPath(await readManifest(upload)), byPath(await readModulesManifest(modules)));
}

/** Files that have been read, by their hashes. Uploads that are read with one of these share what they have in common. */
export type Contents = Map<string, Buffer>;

/** The files share one allocation, which goes back to the system whole. Thousands of small ones would stay with the process. */
async function readInto(contents: Contents, entries: readonly ManifestEntry[]): Promise<void> {
  let room = Buffer.alloc(entries.reduce((sum, { size }) => sum + size, 0));
  let [hashes, bytes] = [[] as string[], 0];
  for (const [index, { hash, size }] of entries.entries()) {
    hashes.push(hash);
    if ((bytes += size) < LARGEST_IN_ONE_ROW && index < entries.length - 1) continue;
    // A few at a time, as Prisma holds several copies of all that one query reads.
    for (const [at, content] of (await readFull(hashes)).entries()) {
      room.set(content);
      contents.set(hashes[at], room.subarray(0, content.length));
      room = room.subarray(content.length);
    }
    [hashes, bytes] = [[], 0];
    if (room.length > 0) collectYoungGarbage();
  }
}

export async function withContents(
  entries: readonly (readonly [string, ManifestEntry])[],
  contents: Contents = new Map(),
): Promise<FileSet> {
  const byHash = new Map(entries.map(([, entry]) => [entry.hash, entry]));
  const unread = [...byHash.values()].filter(({ hash }) => !contents.has(hash));
  const isLarge = ({ size }: ManifestEntry): boolean => size > LARGEST_IN_ONE_ROW;
  for (const { hash } of unread.filter(isLarge)) contents.set(hash, (await readFull([hash]))[0]);
  await readInto(
    contents,
    unread.filter((entry) => !isLarge(entry)),
  );
  return new Map(
    entries.map(([path, { hash, mode, link }]) => [
      path,
      { content: contents.get(hash)!, mode, ...(link && { link }) },
    ]),
  );
}

/** All of an upload as it was sent, links included. */
export const readUpload = async (uploadId: string, modules?: Modules, contents?: Contents): Promise<FileSet> =>
  withContents([...(await entriesOf(uploadId, modules))], contents);

export const readModules = async (modules: Modules): Promise<FileSet> =>
  withContents([...byPath(await readModulesManifest(modules))]);

/** Some of an upload's files, with its links followed. */
export const readFiles = async (
  uploadId: string,
  wanted: (path: string) => boolean = () => true,
  modules?: Modules,
): Promise<FileSet> =>
  withContents([...withLinksFollowed(await entriesOf(uploadId, modules))].filter(([path]) => wanted(path)));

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
