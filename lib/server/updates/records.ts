// What the last check found for each workspace. A skipped update outlives its offer, so that it stays skipped.
import type { TaggedImage } from "@/lib/providers/docker/image/tags";
import type { Transaction } from "@/lib/server/database/client";
import { type ImageUpdate, Prisma } from "@/lib/server/database/generated/client";

/** The tags that a workspace runs, each once. An image with no digest came from no registry. */
export async function imagesInUse(tx: Transaction, workspaceId: string): Promise<(TaggedImage & { keys: string[] })[]> {
  const revisions = await tx.resourceRevision.findMany({
    where: { workspaceId, untilSerial: null, image: { not: Prisma.DbNull } },
    select: { key: true, image: true },
    orderBy: { key: "asc" },
  });
  const images = new Map<string, TaggedImage & { keys: string[] }>();
  for (const { key, image } of revisions) {
    if (!image?.digest) continue;
    const id = `${image.name}@${image.digest}`;
    if (!images.has(id)) images.set(id, { ...image, keys: [] });
    images.get(id)!.keys.push(key);
  }
  return [...images.values()];
}

export type Offer = Pick<ImageUpdate, "name" | "repository" | "digest" | "target" | "step">;

async function withdraw(tx: Transaction, rows: readonly ImageUpdate[]): Promise<void> {
  for (const { id, isSkipped } of rows)
    await (isSkipped
      ? tx.imageUpdate.update({ where: { id }, data: { isOffered: false } })
      : tx.imageUpdate.delete({ where: { id } }));
}

/** An image that could not be asked about keeps the offers that it had. */
export async function storeOffers(
  tx: Transaction,
  workspaceId: string,
  offers: readonly Offer[],
  failures: ReadonlyMap<string, string>,
): Promise<void> {
  const rows = await tx.imageUpdate.findMany({ where: { workspaceId } });
  const isAmongOffers = (row: ImageUpdate): boolean =>
    offers.some(({ name, target }) => name === row.name && target === row.target);
  await withdraw(
    tx,
    rows.filter((row) => row.isOffered && !failures.has(row.name) && !isAmongOffers(row)),
  );
  for (const offer of offers) {
    const { name, repository, target } = offer;
    const isSkipped = rows.some((row) => row.isSkipped && row.repository === repository && row.target === target);
    const data = { ...offer, isSkipped, isOffered: true };
    await tx.imageUpdate.upsert({
      where: { workspaceId_name_target: { workspaceId, name, target } },
      create: { ...data, workspaceId },
      update: data,
    });
  }
  await tx.uncheckedImage.deleteMany({ where: { workspaceId } });
  await tx.uncheckedImage.createMany({
    data: Array.from(failures, ([name, reason]) => ({ workspaceId, name, reason })),
  });
  await retireUpdates(tx, workspaceId);
}

/** Drops what is about an image that the workspace no longer runs. */
export async function retireUpdates(tx: Transaction, workspaceId: string): Promise<void> {
  const rows = await tx.imageUpdate.findMany({ where: { workspaceId, isOffered: true } });
  const unchecked = await tx.uncheckedImage.findMany({ where: { workspaceId } });
  if (rows.length + unchecked.length === 0) return;
  const images = await imagesInUse(tx, workspaceId);
  const isInUse = ({ name, step, digest }: Partial<ImageUpdate>): boolean =>
    images.some((image) => image.name === name && (step !== "digest" || image.digest === digest));
  await withdraw(
    tx,
    rows.filter((row) => !isInUse(row)),
  );
  for (const { name } of unchecked.filter((row) => !isInUse(row)))
    await tx.uncheckedImage.deleteMany({ where: { workspaceId, name } });
}
