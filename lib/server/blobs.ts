import { batches } from "./database/batches";
import { db, type Transaction, transaction } from "./database/client";
import { keyedHash, seal, unseal } from "./vault";

/** `full` is encrypted. `redacted` is what pages may read, and is stored as plain JSON. */
export type NewBlob = Readonly<{ full: string | Uint8Array; redacted?: unknown }>;

/** Stores each blob that is not there yet, and returns their hashes in order. */
export async function storeBlobs(tx: Transaction, blobs: readonly NewBlob[]): Promise<string[]> {
  const rows = blobs.map(({ full, redacted: shown }) => {
    const redacted = JSON.stringify(shown) ?? null;
    return { hash: keyedHash(keyedHash(full) + (redacted ?? "")), full, redacted };
  });
  for (const batch of batches(rows)) {
    const fresh = new Map(batch.map((row) => [row.hash, row]));
    const stored = await tx.blob.findMany({ where: { hash: { in: [...fresh.keys()] } }, select: { hash: true } });
    for (const { hash } of stored) fresh.delete(hash);
    await tx.blob.createMany({
      data: Array.from(fresh.values(), ({ full, ...row }) => ({ ...row, sealed: seal(full) })),
    });
  }
  return rows.map(({ hash }) => hash);
}

/** Stores blobs a few at a time, so that the transaction which then needs them holds no one else up for long. */
export async function stageBlobs(blobs: readonly NewBlob[]): Promise<void> {
  for (const batch of batches(blobs)) await transaction((tx) => storeBlobs(tx, batch));
}

async function readColumn<Content>(column: "sealed" | "redacted", hashes: readonly string[]): Promise<Content[]> {
  const found = new Map<string, unknown>();
  for (const batch of batches(hashes)) {
    const select = { hash: true, sealed: column === "sealed", redacted: column === "redacted" } as const;
    for (const row of await db().blob.findMany({ where: { hash: { in: batch } }, select }))
      found.set(row.hash, row[column]);
  }
  return hashes.map((hash) => found.get(hash)) as Content[];
}

export const readFull = async (hashes: readonly string[]): Promise<Buffer[]> =>
  (await readColumn<Uint8Array>("sealed", hashes)).map(unseal);

export const readRedacted = async <Shown>(hashes: readonly string[]): Promise<Shown[]> =>
  (await readColumn<string>("redacted", hashes)).map((text) => JSON.parse(text));
