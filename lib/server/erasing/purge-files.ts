import { groupBy } from "@/lib/collections/maps";
import { batches } from "@/lib/server/database/batches";
import type { Transaction } from "@/lib/server/database/client";
import { Prisma, type Run, type Upload } from "@/lib/server/database/generated/client";
import { deleteBlobs } from "@/lib/server/storage/blobs";
import { type ManifestEntry, readManifest, readModulesManifest } from "@/lib/server/uploads/manifest";
import { blobsOfFiles } from "@/lib/server/uploads/named-blobs";

/** A file of a purged run that other runs of its workspace have too. */
export type SharedFile = Readonly<{ path: string; runs: readonly number[] }>;

/** Of an upload and its original, those that retention has pruned, while their list of files is still stored. */
export async function prunedButListed(tx: Transaction, id: string): Promise<Upload[]> {
  const { originalId } = await tx.upload.findUniqueOrThrow({ where: { id } });
  const listed: Upload[] = [];
  for (const upload of await tx.upload.findMany({ where: { id: { in: [id, originalId ?? id] }, pruned: true } }))
    if (await tx.blob.count({ where: { hash: upload.manifestHash } })) listed.push(upload);
  return listed;
}

/** The uploads with the Compose files that this one was converted from, if it was. */
async function sourcesOf(tx: Transaction, id: string): Promise<(string | null)[]> {
  const { parentId } = await tx.upload.findUniqueOrThrow({ where: { id } });
  const source = parentId && (await tx.upload.findUnique({ where: { id: parentId } }));
  return source ? [source.id, source.originalId] : [];
}

/** Takes a run's upload away from it, and deletes each file that no other run needs, with the drafts that hold one. */
export async function purgeFiles(tx: Transaction, run: Run): Promise<SharedFile[]> {
  const { id, originalId, createdAt, git, ...kept } = await tx.upload.findUniqueOrThrow({
    where: { id: run.uploadId },
  });
  const emptied = await tx.upload.create({ data: { ...kept, git: git ?? undefined, purged: true, pruned: false } });
  await tx.run.update({ where: { id: run.id }, data: { uploadId: emptied.id, modules: Prisma.DbNull } });

  const rows = [
    ...(await tx.upload.findMany({ where: { workspaceId: run.workspaceId, purged: false } })),
    ...(await prunedButListed(tx, run.uploadId)),
  ];
  const runs = await tx.run.findMany({
    where: { workspaceId: run.workspaceId },
    select: { uploadId: true, number: true },
  });
  const runsOf = groupBy(runs, ({ uploadId }) => uploadId);
  const here = rows.map((upload) => ({
    ...upload,
    purged: false,
    runs: upload.pruned ? [] : (runsOf.get(upload.id) ?? []),
  }));
  const manifests = new Map<string, ManifestEntry[]>();
  for (const upload of here)
    if (!manifests.has(upload.manifestHash)) manifests.set(upload.manifestHash, await readManifest(upload, tx));
  const blobsOf = (some: typeof here): Set<string> =>
    new Set(
      [...new Set(some.map(({ manifestHash }) => manifestHash))].flatMap((manifestHash) => [
        manifestHash,
        ...manifests.get(manifestHash)!.map(({ hash }) => hash),
      ]),
    );

  const planned = here.filter(({ runs }) => runs.length > 0);
  const lineage = [id, originalId, ...(await sourcesOf(tx, originalId ?? id))];
  const [own, inRuns] = [blobsOf(here.filter((upload) => lineage.includes(upload.id))), blobsOf(planned)];
  const doomed = here.filter(
    (upload) => upload.runs.length === 0 && [...blobsOf([upload])].some((hash) => own.has(hash) && !inRuns.has(hash)),
  );
  // An edit's original stays as a row, so that the runs made from it still say that they were edited.
  for (const ids of batches(doomed.map((upload) => upload.id)))
    await tx.upload.updateMany({ where: { id: { in: ids } }, data: { purged: true } });
  const modules = (await readModulesManifest(run.modules, tx)).map(({ hash }) => hash);
  const unneeded = new Set([...blobsOf(doomed), ...modules, ...(run.modules ? [run.modules.filesHash] : [])]);
  for await (const hashes of blobsOfFiles(tx)) for (const hash of hashes) unneeded.delete(hash);
  await deleteBlobs(tx, [...unneeded]);

  const files = manifests.get(kept.manifestHash) ?? [];
  const holders = new Map(files.map(({ hash }): [string, number[]] => [hash, []]));
  for (const { manifestHash, runs } of planned)
    for (const { hash } of manifests.get(manifestHash)!) holders.get(hash)?.push(...runs.map(({ number }) => number));
  return files
    .map(({ path, hash }) => ({ path, runs: [...new Set(holders.get(hash))].sort((a, b) => a - b) }))
    .filter(({ runs }) => runs.length > 0);
}
