import { foldedJson, parseFoldedJson } from "@/lib/collections/repeats";
import { batches } from "@/lib/server/database/batches";
import { db, type Transaction } from "@/lib/server/database/client";
import type { Blob } from "@/lib/server/database/generated/client";
import { deltaAllowance, deltaBetween, expandFull, expandRedacted, type Forms, MOST_BYTES } from "./deltas";
import { addPart, PART_BYTES, readParts } from "./parts";
import { endSeries, insertRows, packRedacted, unpackRedacted } from "./rows";
import { keyedHash, keyedHasher, seal, unseal } from "./vault";

/**
 * `full` is encrypted. `redacted` is what pages may read, and is stored as JSON that is not encrypted. A Buffer is that JSON already.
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

const sealForms = ({ full, redacted }: Forms): Pick<Blob, "sealed" | "redacted"> => ({
  sealed: seal(full),
  redacted: packRedacted(redacted),
});

/** A delta against the base of its series, or else the new base. So no read takes more than two rows. */
async function nextOfSeries(from: Transaction, series: string, forms: Forms): Promise<Omit<Blob, "hash">> {
  const base = await from.blob.findFirst({ where: { series, baseHash: null } });
  if (base) {
    const editions = await from.blob.count({ where: { series } });
    const delta = deltaBetween({ full: unseal(base.sealed), redacted: unpackRedacted(base.redacted) }, forms, editions);
    if (delta) return { ...sealForms(delta), baseHash: base.hash, series };
  }
  return { ...sealForms(forms), baseHash: null, series };
}

export type NamedBlob = Omit<NewBlob, "redacted"> & Readonly<{ hash: string; redacted: string | null }>;

/** The part of storing a blob that needs no transaction. */
export function nameBlob({ full, redacted: shown, series }: NewBlob, ofFull = keyedHash(full)): NamedBlob {
  const redacted = shown === undefined ? null : Buffer.isBuffer(shown) ? String(shown) : foldedJson(shown);
  return { hash: blobHash(ofFull, redacted), full, redacted, series };
}

/** A review or a set of outputs stays in one row for as long as it may be a delta. */
export const isInParts = ({ full, redacted, series }: NamedBlob): boolean =>
  full.length > (redacted !== null && series ? MOST_BYTES : LARGEST_IN_ONE_ROW);

/** For a blob that is not in parts. It only reads. */
export async function rowFor(
  from: Transaction,
  { hash, full, redacted, series }: NamedBlob,
  suitsDeltas: (forms: Forms) => boolean,
): Promise<Blob> {
  const forms = { full: Buffer.from(full), redacted };
  return series && suitsDeltas(forms)
    ? { hash, ...(await nextOfSeries(from, keyedHash(series), forms)) }
    : { hash, ...sealForms(forms), baseHash: null, series: null };
}

/** Stores each blob that is not there yet, and returns their hashes in order. */
export const storeBlobs = (tx: Transaction, blobs: readonly NewBlob[]): Promise<string[]> =>
  storeNamed(
    tx,
    blobs.map((blob) => nameBlob(blob)),
    deltaAllowance(),
  );

export async function storeNamed(
  tx: Transaction,
  rows: readonly NamedBlob[],
  suitsDeltas: (forms: Forms) => boolean,
): Promise<string[]> {
  for (const batch of batches(rows)) {
    const fresh = new Map(batch.map((row) => [row.hash, row]));
    await tx.unusedBlob.deleteMany({ where: { hash: { in: [...fresh.keys()] } } });
    for (const { hash, full, redacted } of [...fresh.values()].filter(isInParts)) {
      // It may lack its last parts, if staging or retention was cut off.
      if ((await tx.blobPart.count({ where: { hash } })) * PART_BYTES >= Buffer.byteLength(full)) continue;
      const bytes = Buffer.isBuffer(full) ? full : Buffer.from(full);
      while (await addPart(tx, hash, bytes, redacted));
    }
    const stored = await tx.blob.findMany({ where: { hash: { in: [...fresh.keys()] } }, select: { hash: true } });
    for (const { hash } of stored) fresh.delete(hash);
    const data: Blob[] = [];
    for (const blob of fresh.values()) data.push(await rowFor(tx, blob, suitsDeltas));
    await endSeries(tx, data);
    await insertRows(tx, data);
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
  for (const row of rows) found.set(row.hash, { ...row, redacted: unpackRedacted(row.redacted) });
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

export async function readRedactedJson(hashes: readonly string[], from: Transaction = db()): Promise<string[]> {
  const rows = await readRows(from, "redacted", hashes);
  return hashes.map((hash) => {
    const { redacted, baseHash } = rows.get(hash)!;
    return baseHash ? expandRedacted(rows.get(baseHash)!.redacted, redacted!) : redacted!;
  });
}

export const readRedacted = async <Shown>(hashes: readonly string[], from?: Transaction): Promise<Shown[]> =>
  (await readRedactedJson(hashes, from)).map(parseFoldedJson<Shown>);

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
      const redacted = delta && (await readRedactedJson([hash], tx))[0];
      await tx.blob.update({
        where: { hash },
        data: { ...sealForms({ full, redacted }), baseHash: null, series: null },
      });
    }
  }
  for (const batch of batches(hashes)) await tx.blob.deleteMany({ where: { hash: { in: batch } } });
}
