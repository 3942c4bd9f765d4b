// Stores blobs ahead of the transaction that names them, in so many short steps that nobody else is held up.
import { betweenTransactions, db, transaction, type Transaction, transactionAside } from "@/lib/server/database/client";
import type { Blob } from "@/lib/server/database/generated/client";
import { countRows, listOf, sql } from "@/lib/server/database/sql";
import { refuse } from "@/lib/server/errors";
import { letOthersIn, pacer } from "@/lib/server/pacing";
import {
  blobHash,
  isInParts,
  LARGEST_IN_ONE_ROW,
  nameBlob,
  type NamedBlob,
  type NewBlob,
  rowFor,
  storeNamed,
} from "./blobs";
import { deltaAllowance, type Forms } from "./deltas";
import { addPart, type Bytes, PART_BYTES } from "./parts";
import { endSeries, insertRows } from "./rows";
import { keyedHasher } from "./vault";

const MOST_IN_A_GROUP = 200;

type Staged = Omit<NewBlob, "full"> & Readonly<{ full: string | Bytes }>;

const isLarge = (blob: Staged): blob is Staged & { full: Bytes } =>
  typeof blob.full !== "string" && blob.redacted === undefined && blob.full.length > LARGEST_IN_ONE_ROW;

/**
 * Retention deletes only what it has long noted as unused, and under the write lock. So after this, those of the blobs that are
 * there stay there.
 */
async function strikeNotes(hashes: readonly string[]): Promise<void> {
  const where = { hash: { in: [...hashes] } };
  if (await db().unusedBlob.count({ where })) await transaction((tx) => tx.unusedBlob.deleteMany({ where }));
}

async function hashInSlices(bytes: Bytes): Promise<string> {
  const [hasher, pace] = [keyedHasher(), pacer()];
  for (let start = 0; start < bytes.length; start += PART_BYTES) {
    hasher.update(bytes.subarray(start, start + PART_BYTES));
    await pace();
  }
  return hasher.digest("hex");
}

async function stageLarge(bytes: Bytes): Promise<string> {
  const hash = blobHash(bytes.keyedHash ?? (await hashInSlices(bytes)));
  await strikeNotes([hash]);
  while (await transactionAside((tx) => addPart(tx, hash, bytes))) await letOthersIn();
  return hash;
}

/** The deltas were made with no lock. One whose base has been deleted since is stored whole. */
async function storeDeltas(tx: Transaction, deltas: readonly Blob[], blobs: readonly NamedBlob[]): Promise<void> {
  if (deltas.length === 0) return;
  const where = { hash: { in: deltas.map(({ baseHash }) => baseHash!) }, baseHash: null };
  const bases = new Set((await tx.blob.findMany({ where, select: { hash: true } })).map(({ hash }) => hash));
  const lost = new Set(deltas.flatMap(({ hash, baseHash }) => (bases.has(baseHash!) ? [] : hash)));
  await insertRows(
    tx,
    deltas.filter(({ hash }) => !lost.has(hash)),
  );
  await storeNamed(
    tx,
    blobs.filter(({ hash }) => lost.has(hash)),
    () => false,
  );
}

async function stageGroup(blobs: readonly NamedBlob[], suitsDeltas: (forms: Forms) => boolean): Promise<void> {
  const inParts = blobs.filter(isInParts);
  if (inParts.length > 0) await transaction((tx) => storeNamed(tx, inParts, suitsDeltas));
  const fresh = new Map(blobs.filter((blob) => !isInParts(blob)).map((blob) => [blob.hash, blob]));
  const hashes = [...fresh.keys()];
  await strikeNotes(hashes);
  for (const { hash } of await db().blob.findMany({ where: { hash: { in: hashes } }, select: { hash: true } }))
    fresh.delete(hash);

  const [rows, pace] = [[] as Blob[], pacer()];
  for (const blob of fresh.values()) {
    rows.push(await betweenTransactions(() => rowFor(db(), blob, suitsDeltas)));
    await pace();
  }
  const [deltas, wholes] = [rows.filter(({ baseHash }) => baseHash), rows.filter(({ baseHash }) => !baseHash)];
  if (rows.some(({ series }) => series))
    await transaction(async (tx) => {
      await endSeries(tx, wholes);
      await storeDeltas(tx, deltas, blobs);
    });
  if (wholes.length > 0) await transactionAside((tx) => insertRows(tx, wholes));
}

/** A large blob is in a group of its own. */
function* groupsOf(blobs: readonly Staged[]): Generator<Staged[]> {
  let [group, bytes]: [Staged[], number] = [[], 0];
  for (const blob of blobs) {
    if (group.length === MOST_IN_A_GROUP || (group.length > 0 && bytes + blob.full.length > PART_BYTES)) {
      yield group;
      [group, bytes] = [[], 0];
    }
    group.push(blob);
    bytes += blob.full.length;
  }
  if (group.length > 0) yield group;
}

const nameStaged = ({ full, ...blob }: Staged): NamedBlob =>
  typeof full === "string"
    ? nameBlob({ ...blob, full })
    : nameBlob({ ...blob, full: full.subarray(0, full.length) }, full.keyedHash);

/** Returns their hashes in order. */
export async function stageBlobs(blobs: readonly Staged[]): Promise<string[]> {
  const [hashes, suitsDeltas] = [[] as string[], deltaAllowance()];
  for (const group of groupsOf(blobs)) {
    if (hashes.length > 0) await letOthersIn();
    const [first] = group;
    if (isLarge(first)) hashes.push(await stageLarge(first.full));
    else {
      const named = await betweenTransactions(() => group.map(nameStaged));
      await stageGroup(named, suitsDeltas);
      hashes.push(...named.map(({ hash }) => hash));
    }
  }
  return hashes;
}

/** For the transaction that names staged blobs. Until then, whatever deletes unused ones may have taken them. */
export async function requireBlobs(tx: Transaction, hashes: readonly string[]): Promise<void> {
  const distinct = [...new Set(hashes)];
  const named = sql`"hash" IN ${listOf(distinct)}`;
  await tx.$executeRaw(sql`DELETE FROM "UnusedBlob" WHERE ${named}`);
  if ((await countRows(sql`FROM "Blob" WHERE ${named}`, tx)) < distinct.length)
    refuse(
      "conflict",
      "Some of these files were deleted from the server while they were being stored. Send them again.",
    );
}
