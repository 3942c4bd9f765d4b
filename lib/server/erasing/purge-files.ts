import { batches } from "@/lib/server/database/batches";
import type { Transaction } from "@/lib/server/database/client";
import { Prisma, type Run } from "@/lib/server/database/generated/client";
import { deleteBlobs } from "@/lib/server/storage/blobs";
import { type ManifestEntry, readManifest, readModulesManifest } from "@/lib/server/uploads/manifest";

/** A file of a purged run that other runs of its workspace have too. */
export type SharedFile = Readonly<{ path: string; runs: readonly number[] }>;

async function blobsOfModules(tx: Transaction, runs: readonly Pick<Run, "modules">[]): Promise<string[]> {
  const blobs: string[][] = [];
  for (const [filesHash, modules] of new Map(runs.map(({ modules }) => [modules?.filesHash, modules])))
    if (filesHash) blobs.push([filesHash, ...(await readModulesManifest(modules, tx)).map(({ hash }) => hash)]);
  return blobs.flat();
}

/** Takes a run's upload away from it, and deletes each file that no other run needs, with the drafts that hold one. */
export async function purgeFiles(tx: Transaction, run: Run): Promise<SharedFile[]> {
  const { id, originalId, createdAt, git, ...kept } = await tx.upload.findUniqueOrThrow({
    where: { id: run.uploadId },
  });
  const emptied = await tx.upload.create({ data: { ...kept, git: git ?? undefined, purged: true } });
  await tx.run.update({ where: { id: run.id }, data: { uploadId: emptied.id, modules: Prisma.DbNull } });

  // Blobs are shared between workspaces, so every list of files is read.
  const uploads = await tx.upload.findMany({
    where: { purged: false },
    include: { runs: { select: { number: true } } },
  });
  const manifests = new Map<string, ManifestEntry[]>();
  for (const upload of uploads)
    if (!manifests.has(upload.manifestHash)) manifests.set(upload.manifestHash, await readManifest(upload, tx));
  const blobsOf = (some: typeof uploads): Set<string> =>
    new Set(
      [...new Set(some.map(({ manifestHash }) => manifestHash))].flatMap((manifestHash) => [
        manifestHash,
        ...manifests.get(manifestHash)!.map(({ hash }) => hash),
      ]),
    );

  const here = uploads.filter(({ workspaceId }) => workspaceId === run.workspaceId);
  const planned = here.filter(({ runs }) => runs.length > 0);
  const [own, inRuns] = [blobsOf(here.filter((upload) => [id, originalId].includes(upload.id))), blobsOf(planned)];
  const doomed = here.filter(
    (upload) => upload.runs.length === 0 && [...blobsOf([upload])].some((hash) => own.has(hash) && !inRuns.has(hash)),
  );
  const doomedIds = new Set(doomed.map((upload) => upload.id));
  const needed = blobsOf(uploads.filter((upload) => !doomedIds.has(upload.id)));
  const fetchers = await tx.run.findMany({ where: { modules: { not: Prisma.DbNull } }, select: { modules: true } });
  for (const hash of await blobsOfModules(tx, fetchers)) needed.add(hash);
  // An edit's original stays as a row, so that the runs made from it still say that they were edited.
  for (const ids of batches([...doomedIds]))
    await tx.upload.updateMany({ where: { id: { in: ids } }, data: { purged: true } });
  await deleteBlobs(
    tx,
    [...new Set([...blobsOf(doomed), ...(await blobsOfModules(tx, [run]))])].filter((hash) => !needed.has(hash)),
  );

  const holders = new Map(manifests.get(kept.manifestHash)!.map(({ hash }): [string, number[]] => [hash, []]));
  for (const { manifestHash, runs } of planned)
    for (const { hash } of manifests.get(manifestHash)!) holders.get(hash)?.push(...runs.map(({ number }) => number));
  return manifests
    .get(kept.manifestHash)!
    .map(({ path, hash }) => ({ path, runs: [...new Set(holders.get(hash))].sort((a, b) => a - b) }))
    .filter(({ runs }) => runs.length > 0);
}
