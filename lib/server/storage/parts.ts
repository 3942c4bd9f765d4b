import type { Transaction } from "@/lib/server/database/client";
import { lending } from "@/lib/server/database/lending";
import { seal, unseal } from "./vault";

/** What a Buffer has, and what bytes that are not in memory can have too. */
export type Bytes = Readonly<{ length: number; subarray(start: number, end: number): Buffer }>;

/** A write that was cut off goes on by counting parts, so this must never change. */
export const PART_BYTES = 2 ** 19;

/** Writes the next part that a large blob lacks. False if it lacks none. Nothing may name the blob until then. */
export async function addPart(
  tx: Transaction,
  hash: string,
  bytes: Bytes,
  redacted: string | null = null,
): Promise<boolean> {
  await tx.unusedBlob.deleteMany({ where: { hash } });
  const position = await tx.blobPart.count({ where: { hash } });
  if (position === 0) {
    // Release 0.1.0 stored every blob in one row.
    if (await tx.blob.count({ where: { hash } })) return false;
    await lending((lend) => tx.blob.createMany({ data: { hash, sealed: new Uint8Array(), redacted: lend(redacted) } }));
  }
  const start = position * PART_BYTES;
  if (start >= bytes.length) return false;
  const sealed = seal(bytes.subarray(start, start + PART_BYTES));
  await lending((lend) => tx.blobPart.createMany({ data: { hash, position, sealed: lend(sealed) } }));
  return true;
}

export async function readParts(from: Transaction, hash: string): Promise<Buffer> {
  const count = await from.blobPart.count({ where: { hash } });
  const whole = Buffer.alloc(count * PART_BYTES);
  let length = 0;
  for (let position = 0; position < count; position++) {
    const { sealed } = await from.blobPart.findUniqueOrThrow({ where: { hash_position: { hash, position } } });
    length += unseal(sealed).copy(whole, length);
  }
  return whole.subarray(0, length);
}
