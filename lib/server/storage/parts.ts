import type { Transaction } from "@/lib/server/database/client";
import { lending } from "@/lib/server/database/lending";
import { empty, sql } from "@/lib/server/database/sql";
import { collectYoungGarbage } from "@/lib/server/garbage";
import { settings } from "@/lib/server/settings";
import { insertRows, packRedacted } from "./rows";
import { seal, unseal } from "./vault";

/** What a Buffer has, and what bytes that are not in memory can have too. Those may know their hash. */
export type Bytes = Readonly<{ length: number; subarray(start: number, end: number): Buffer; keyedHash?: string }>;

/** A write that was cut off goes on by counting parts, so this must never change. */
export const PART_BYTES = 2 ** 19;

/**
 * Writes the next part that a large blob lacks. False if it lacks none. Nothing may name the blob until then.
 * The caller has struck out any note that it is unused.
 */
export async function addPart(
  tx: Transaction,
  hash: string,
  bytes: Bytes,
  redacted: string | null = null,
): Promise<boolean> {
  // Where the transaction has no write lock, the row's own keeps the count true.
  const lock = settings().databaseUrl ? sql`FOR UPDATE` : empty;
  const [row] = await tx.$queryRaw<unknown[]>(sql`SELECT "hash" FROM "Blob" WHERE "hash" = ${hash} ${lock}`);
  const position = row ? await tx.blobPart.count({ where: { hash } }) : 0;
  // Release 0.1.0 stored every blob in one row.
  if (row && position === 0) return false;
  const head = { hash, sealed: new Uint8Array(), baseHash: null, series: null };
  if (!row) await insertRows(tx, [{ ...head, redacted: packRedacted(redacted) }]);
  const start = position * PART_BYTES;
  if (start >= bytes.length) return false;
  const sealed = seal(bytes.subarray(start, start + PART_BYTES));
  await lending(
    (lend) => tx.$executeRaw`
    INSERT INTO "BlobPart" ("hash", "position", "sealed") VALUES (${hash}, ${position}, ${lend(sealed)}) ON CONFLICT DO NOTHING`,
  );
  return true;
}

export async function readParts(from: Transaction, hash: string): Promise<Buffer> {
  const count = await from.blobPart.count({ where: { hash } });
  const whole = Buffer.alloc(count * PART_BYTES);
  let length = 0;
  for (let position = 0; position < count; position++) {
    const { sealed } = await from.blobPart.findUniqueOrThrow({ where: { hash_position: { hash, position } } });
    length += unseal(sealed).copy(whole, length);
    collectYoungGarbage();
  }
  return whole.subarray(0, length);
}
