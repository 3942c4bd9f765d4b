// Deletes the blobs that nothing names. A blob is stored before it is named, and may be stored again at any moment. So one
// look only notes it as unused; storing or naming it strikes the note out; and it goes when a look hours
// later finds it unused still.
import { setImmediate as nextTurn } from "node:timers/promises";
import { batches } from "@/lib/server/database/batches";
import { db, transaction, type Transaction } from "@/lib/server/database/client";
import type { Prisma } from "@/lib/server/database/generated/client";
import { walk } from "@/lib/server/database/walk";
import { settings } from "@/lib/server/settings";
import { deleteBlobs } from "@/lib/server/storage/blobs";
import { blobsOfFiles } from "@/lib/server/uploads/named-blobs";
import { readLastCleanUp } from "./settings";
import type { Step } from "./steps";

/** SQLite overwrites what it deletes, so a step's time goes by its bytes. */
const [BYTES_IN_A_STEP, BLOBS_IN_A_STEP, PARTS_IN_A_STEP] = [4 * 2 ** 20, 200, 8];

/** Millions of these fit in memory. Two hashes that start alike would at worst keep an unused blob. */
const startOf = (hash: string): string => hash.slice(0, 12);

/** Besides the lists of files, these are all the columns that name a blob. */
async function* blobsInColumns(): AsyncGenerator<(string | null)[]> {
  const runs = walk(
    (last: Readonly<{ id: string; planHash: string | null; externalHash: string | null }> | undefined, take) =>
      db().run.findMany({
        where: { id: { gt: last?.id } },
        select: { id: true, planHash: true, externalHash: true },
        orderBy: { id: "asc" },
        take,
      }),
  );
  for await (const rows of runs) yield rows.flatMap(({ planHash, externalHash }) => [planHash, externalHash]);
  for (const { id: workspaceId } of await db().workspace.findMany({ select: { id: true } })) {
    const where = { workspaceId };
    yield (await db().stateVersion.groupBy({ by: "outputsHash", where })).map(({ outputsHash }) => outputsHash);
    yield (await db().resourceRevision.groupBy({ by: "recordHash", where })).map(({ recordHash }) => recordHash);
  }
}

type Stored = Readonly<{ hash: string; baseHash: string | null }>;

const allBlobs = (where: Prisma.BlobWhereInput = {}): AsyncGenerator<Stored[]> =>
  walk((last: Stored | undefined, take) =>
    db().blob.findMany({
      where: { ...where, hash: { gt: last?.hash } },
      select: { hash: true, baseHash: true },
      orderBy: { hash: "asc" },
      take,
    }),
  );

async function readNamed(): Promise<Set<string>> {
  const named = new Set<string>();
  for (const source of [blobsOfFiles(db()), blobsInColumns()])
    for await (const hashes of source) {
      for (const hash of hashes) if (hash) named.add(startOf(hash));
      // SQLite answers without leaving the event loop, where the worker's leases are renewed.
      await nextTurn();
    }
  return named;
}

async function readNeeded(): Promise<Set<string>> {
  const needed = await readNamed();
  for await (const deltas of allBlobs({ baseHash: { not: null } })) {
    for (const { hash, baseHash } of deltas) if (needed.has(startOf(hash))) needed.add(startOf(baseHash!));
    await nextTurn();
  }
  return needed;
}

type Sized = Readonly<{ hash: string; bytes: number; parts: number }>;

async function measure(hashes: readonly string[]): Promise<Sized[]> {
  if (hashes.length === 0) return [];
  const rows = await db().$queryRawUnsafe<Record<keyof Sized, unknown>[]>(
    `
    SELECT b."hash", count(p."hash") AS "parts",
      max(octet_length(b."sealed") + coalesce(octet_length(b."redacted"), 0)) + coalesce(sum(octet_length(p."sealed")), 0) AS "bytes"
    FROM "Blob" b LEFT JOIN "BlobPart" p ON p."hash" = b."hash"
    WHERE b."hash" IN (${hashes.map((_, index) => (settings().databaseUrl ? `$${index + 1}` : "?"))}) GROUP BY b."hash"`,
    ...hashes,
  );
  return rows.map(({ hash, bytes, parts }) => ({ hash: String(hash), bytes: Number(bytes), parts: Number(parts) }));
}

const total = (blobs: readonly Sized[]): number => blobs.reduce((sum, { bytes }) => sum + bytes, 0);

function* groupsOf(blobs: readonly Sized[]): Generator<Sized[]> {
  let group: Sized[] = [];
  for (const blob of blobs) {
    if (group.length === BLOBS_IN_A_STEP || (group.length > 0 && total(group) + blob.bytes > BYTES_IN_A_STEP)) {
      yield group;
      group = [];
    }
    group.push(blob);
  }
  if (group.length > 0) yield group;
}

/** Those that nobody has stored again since, and that no new delta rests on. */
async function stillUnused(tx: Transaction, blobs: readonly Sized[], before: Date): Promise<Sized[]> {
  const some = { in: blobs.map(({ hash }) => hash) };
  const notes = await tx.unusedBlob.findMany({ where: { hash: some, since: { lte: before } } });
  const bases = await tx.blob.groupBy({ by: "baseHash", where: { baseHash: some } });
  return blobs.filter(
    ({ hash }) => notes.some((note) => note.hash === hash) && !bases.some(({ baseHash }) => baseHash === hash),
  );
}

/** Returns the bytes that it freed. */
async function deleteGroup(group: readonly Sized[], before: Date, step: Step): Promise<number> {
  // A large blob loses its last parts first. Whoever stores it again writes those that it lacks.
  for (const blob of group)
    for (let left = blob.parts - PARTS_IN_A_STEP; left > 0; left -= PARTS_IN_A_STEP)
      await step(async (tx) => {
        if ((await stillUnused(tx, [blob], before)).length > 0)
          await tx.blobPart.deleteMany({ where: { hash: blob.hash, position: { gte: left } } });
      });
  return step(async (tx) => {
    const doomed = await stillUnused(tx, group, before);
    const where = { hash: { in: doomed.map(({ hash }) => hash) } };
    await tx.blob.deleteMany({ where });
    await tx.unusedBlob.deleteMany({ where });
    return total(doomed);
  });
}

/** Deletes the blobs that have been unused since `before`, and notes those that have become so. */
export async function collectBlobs(
  before: Date,
  step: Step,
): Promise<Readonly<{ freedBytes: number; unusedBytes: number }>> {
  const needed = await readNeeded();
  const isNeeded = ({ hash }: Readonly<{ hash: string }>): boolean => needed.has(startOf(hash));
  const [deltas, wholes]: string[][] = [[], []];
  let [freedBytes, unusedBytes] = [0, 0];
  for await (const blobs of allBlobs()) {
    const notes = await db().unusedBlob.findMany({ where: { hash: { in: blobs.map(({ hash }) => hash) } } });
    const since = new Map(notes.map((note) => [note.hash, note.since]));
    const unused = blobs.filter((blob) => !isNeeded(blob));
    const [wrong, fresh] = [notes.filter(isNeeded), unused.filter(({ hash }) => !since.has(hash))];
    if (wrong.length + fresh.length > 0)
      await step(async (tx) => {
        // A purge may have noted a fresh one meanwhile.
        await tx.unusedBlob.deleteMany({ where: { hash: { in: [...wrong, ...fresh].map(({ hash }) => hash) } } });
        await tx.unusedBlob.createMany({ data: fresh.map(({ hash }) => ({ hash, since: new Date() })) });
      });
    for (const { hash, baseHash } of unused) if (since.get(hash)! <= before) (baseHash ? deltas : wholes).push(hash);
    unusedBytes += total(await measure(unused.map(({ hash }) => hash)));
    await nextTurn();
  }
  // A base can go only after its deltas.
  for (const hashes of [...batches(deltas), ...batches(wholes)])
    for (const group of groupsOf(await measure(hashes))) freedBytes += await deleteGroup(group, before, step);
  return { freedBytes, unusedBytes: unusedBytes - freedBytes };
}

async function* unnamedBlobs(): AsyncGenerator<string[]> {
  const named = await readNamed();
  for await (const blobs of allBlobs()) yield blobs.flatMap(({ hash }) => (named.has(startOf(hash)) ? [] : hash));
}

async function notedAmong(tx: Transaction, hashes: readonly string[]): Promise<string[]> {
  return (await tx.unusedBlob.findMany({ where: { hash: { in: [...hashes] } } })).map(({ hash }) => hash);
}

/**
 * For a purge: deletes what was let go of at `prunedAt` with no wait, along with all else that is noted as unused, and the
 * unnamed bases of deltas. What is being uploaded has no note, and stays. Only if no clean-up has ended since then is there
 * no telling the two apart, and such an upload is asked for again.
 */
export async function collectAtOnce(prunedAt: Date, spared: readonly string[]): Promise<void> {
  const last = await readLastCleanUp();
  const isAllNoted = !!last && new Date(last.at) >= prunedAt;
  for await (const hashes of unnamedBlobs())
    await transaction(async (tx) => {
      const bases = await tx.blob.groupBy({ by: "baseHash", where: { baseHash: { in: hashes } } });
      const noted = new Set(await notedAmong(tx, hashes));
      const fresh = (isAllNoted ? bases.map(({ baseHash }) => baseHash!) : hashes).filter((hash) => !noted.has(hash));
      await tx.unusedBlob.createMany({ data: fresh.map((hash) => ({ hash, since: new Date() })) });
    });
  // The second look finds what was named during the first. Whatever is named after it loses its note.
  for await (const hashes of unnamedBlobs())
    for (const group of groupsOf(await measure(hashes.filter((hash) => !spared.includes(hash)))))
      await transaction(async (tx) => {
        const doomed = await notedAmong(
          tx,
          group.map(({ hash }) => hash),
        );
        await deleteBlobs(tx, doomed);
        await tx.unusedBlob.deleteMany({ where: { hash: { in: doomed } } });
      });
}

/** Deletes the starts of old logs that no workspace has any more, and returns their bytes. */
export async function collectLogs(step: Step): Promise<number> {
  const parts = await db().$queryRaw<{ logId: string; position: number | bigint; bytes: number | bigint }[]>`
    SELECT "logId", "position", octet_length("sealed") AS "bytes" FROM "LogPart"
    WHERE "logId" NOT IN (SELECT "logId" FROM "LogHolder")`;
  for (const { logId, position } of parts)
    await step((tx) => tx.logPart.deleteMany({ where: { logId, position: Number(position) } }));
  return parts.reduce((sum, { bytes }) => sum + Number(bytes), 0);
}
