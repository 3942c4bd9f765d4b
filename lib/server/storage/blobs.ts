import { foldRepeats, unfoldRepeats } from "@/lib/collections/repeats";
import { batches } from "@/lib/server/database/batches";
import { db, type Transaction } from "@/lib/server/database/client";
import type { Blob, Prisma } from "@/lib/server/database/generated/client";
import { lending } from "@/lib/server/database/lending";
import { deltaAllowance, deltaBetween, expandFull, expandRedacted, type Forms, MOST_BYTES } from "./deltas";
import { addPart, readParts } from "./parts";
import { keyedHash, keyedHasher, seal, unseal } from "./vault";

/**
 * `full` is encrypted. `redacted` is what pages may read, and is stored as plain JSON.
 * `series` names what it is the latest edition of, such as one file of one workspace: a large one then stores what differs.
 */
export type NewBlob = Readonly<{ full: string | Uint8Array; redacted?: unknown; series?: string }>;

/** A larger full form is stored in parts, and never as a delta. */
export const LARGEST_IN_ONE_ROW = 2 ** 20;

/** A blob's name, from the keyed hash of its full form. */
export const blobHash = (ofFull: string, redacted: string | null = null): string =>
  keyedHasher()
    .update(ofFull)
    .update(redacted ?? "")
    .digest("hex");

const redactedJson = (shown: unknown): string | null => JSON.stringify(foldRepeats(shown)) ?? null;

const sealForms = ({ full, redacted }: Forms): Pick<Blob, "sealed" | "redacted"> => ({ sealed: seal(full), redacted });

/** A delta against the base of its series, or else the new base. So no read takes more than two rows. */
async function nextOfSeries(tx: Transaction, series: string, forms: Forms): Promise<Omit<Blob, "hash">> {
  const base = await tx.blob.findFirst({ where: { series, baseHash: null } });
  const editions = await tx.blob.count({ where: { series } });
  const delta = base && deltaBetween({ full: unseal(base.sealed), redacted: base.redacted }, forms, editions);
  if (delta) return { ...sealForms(delta), baseHash: base.hash, series };
  await tx.blob.updateMany({ where: { series }, data: { series: null } });
  return { ...sealForms(forms), baseHash: null, series };
}

type NamedBlob = Omit<NewBlob, "redacted"> & Readonly<{ hash: string; redacted: string | null }>;

/** The part of storing a blob that needs no transaction. */
export function nameBlob({ full, redacted: shown, series }: NewBlob): NamedBlob {
  const redacted = redactedJson(shown);
  return { hash: blobHash(keyedHash(full), redacted), full, redacted, series };
}

/** A review or a set of outputs stays in one row for as long as it may be a delta. */
const isInParts = ({ full, redacted, series }: NamedBlob): boolean =>
  full.length > (redacted !== null && series ? MOST_BYTES : LARGEST_IN_ONE_ROW);

/** Stores each blob that is not there yet, and returns their hashes in order. */
export const storeBlobs = (tx: Transaction, blobs: readonly NewBlob[]): Promise<string[]> =>
  storeNamed(tx, blobs.map(nameBlob), deltaAllowance());

export async function storeNamed(
  tx: Transaction,
  rows: readonly NamedBlob[],
  suitsDeltas: (forms: Forms) => boolean,
): Promise<string[]> {
  for (const batch of batches(rows)) {
    const fresh = new Map(batch.map((row) => [row.hash, row]));
    await tx.unusedBlob.deleteMany({ where: { hash: { in: [...fresh.keys()] } } });
    const stored = await tx.blob.findMany({ where: { hash: { in: [...fresh.keys()] } }, select: { hash: true } });
    for (const { hash } of stored) {
      // A file is staged part by part, and that may have been cut off.
      const row = fresh.get(hash)!;
      if (row.redacted !== null || !isInParts(row)) fresh.delete(hash);
    }
    for (const { hash, full, redacted } of [...fresh.values()].filter(isInParts)) {
      const bytes = Buffer.isBuffer(full) ? full : Buffer.from(full);
      while (await addPart(tx, hash, bytes, redacted));
      fresh.delete(hash);
    }
    const data: Prisma.BlobCreateManyInput[] = [];
    for (const { hash, full, redacted, series } of fresh.values()) {
      const forms = { full: Buffer.from(full), redacted };
      const inSeries = series && suitsDeltas(forms);
      data.push({ hash, ...(inSeries ? await nextOfSeries(tx, keyedHash(series), forms) : sealForms(forms)) });
    }
    await lending((lend) =>
      tx.blob.createMany({
        data: data.map((row) => ({ ...row, sealed: lend(row.sealed), redacted: lend(row.redacted ?? null) })),
      }),
    );
  }
  return rows.map(({ hash }) => hash);
}

/** By hash, with the bases of those that are deltas. Only the one column is read. */
async function readRows(
  from: Transaction,
  column: "sealed" | "redacted",
  hashes: readonly string[],
): Promise<Map<string, Blob>> {
  const select = { hash: true, baseHash: true, sealed: column === "sealed", redacted: column === "redacted" };
  const rows: Blob[] = [];
  for (const batch of batches(hashes))
    rows.push(...((await from.blob.findMany({ where: { hash: { in: batch } }, select })) as Blob[]));
  const bases = rows.flatMap(({ baseHash }) => baseHash ?? []);
  const found = bases.length > 0 ? await readRows(from, column, bases) : new Map<string, Blob>();
  for (const row of rows) found.set(row.hash, row);
  return found;
}

export async function readFull(hashes: readonly string[], from: Transaction = db()): Promise<Buffer[]> {
  const rows = await readRows(from, "sealed", hashes);
  const large = new Map<string, Buffer>();
  for (const { hash, sealed } of rows.values()) if (sealed.length === 0) large.set(hash, await readParts(from, hash));
  return hashes.map((hash) => {
    const { sealed, baseHash } = rows.get(hash)!;
    if (sealed.length === 0) return large.get(hash)!;
    return baseHash ? expandFull(unseal(rows.get(baseHash)!.sealed), unseal(sealed)) : unseal(sealed);
  });
}

export async function readRedacted<Shown>(hashes: readonly string[], from: Transaction = db()): Promise<Shown[]> {
  const rows = await readRows(from, "redacted", hashes);
  return hashes.map((hash) => {
    const { redacted, baseHash } = rows.get(hash)!;
    return unfoldRepeats(JSON.parse(baseHash ? expandRedacted(rows.get(baseHash)!.redacted, redacted!) : redacted!));
  });
}

/** The caller knows that nothing names them any more. A delta against one of them becomes a whole blob. */
export async function deleteBlobs(tx: Transaction, hashes: readonly string[]): Promise<void> {
  const doomed = new Set(hashes);
  for (const batch of batches(hashes)) {
    const deltas = await tx.blob.findMany({
      where: { baseHash: { in: batch } },
      select: { hash: true, redacted: true },
    });
    for (const { hash, redacted: delta } of deltas.filter(({ hash }) => !doomed.has(hash))) {
      const [full] = await readFull([hash], tx);
      const redacted = delta && redactedJson((await readRedacted([hash], tx))[0]);
      await tx.blob.update({
        where: { hash },
        data: { ...sealForms({ full, redacted }), baseHash: null, series: null },
      });
    }
  }
  for (const batch of batches(hashes)) await tx.blob.deleteMany({ where: { hash: { in: batch } } });
}
