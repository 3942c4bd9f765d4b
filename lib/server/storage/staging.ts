// Stores blobs ahead of the transaction that names them, in so many short ones that nobody else is held up.
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { batches } from "@/lib/server/database/batches";
import { transaction, type Transaction } from "@/lib/server/database/client";
import { RETRY_MS } from "@/lib/server/database/sqlite";
import { refuse } from "@/lib/server/errors";
import { blobHash, LARGEST_IN_ONE_ROW, nameBlob, type NewBlob, storeNamed } from "./blobs";
import { deltaAllowance } from "./deltas";
import { addPart, type Bytes, PART_BYTES } from "./parts";
import { keyedHasher } from "./vault";

const MOST_IN_A_GROUP = 200;

type Staged = Omit<NewBlob, "full"> & Readonly<{ full: string | Bytes }>;

/** Whoever waits for the write lock asks for it only this often. */
const letOthersIn = (): Promise<void> => sleep(RETRY_MS);

const isLarge = (blob: Staged): blob is Staged & { full: Bytes } =>
  typeof blob.full !== "string" && blob.redacted === undefined && blob.full.length > LARGEST_IN_ONE_ROW;

async function stageLarge(bytes: Bytes): Promise<string> {
  const hasher = keyedHasher();
  for (let start = 0; start < bytes.length; start += PART_BYTES) {
    hasher.update(bytes.subarray(start, start + PART_BYTES));
    await nextTurn();
  }
  const hash = blobHash(hasher.digest("hex"));
  while (await transaction((tx) => addPart(tx, hash, bytes))) await letOthersIn();
  return hash;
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

const inMemory = ({ full, ...blob }: Staged): NewBlob => ({
  ...blob,
  full: typeof full === "string" ? full : full.subarray(0, full.length),
});

/** Returns their hashes in order. */
export async function stageBlobs(blobs: readonly Staged[]): Promise<string[]> {
  const [hashes, suitsDeltas] = [[] as string[], deltaAllowance()];
  for (const group of groupsOf(blobs)) {
    if (hashes.length > 0) await letOthersIn();
    const [first] = group;
    if (isLarge(first)) hashes.push(await stageLarge(first.full));
    else {
      const named = group.map(inMemory).map(nameBlob);
      hashes.push(...(await transaction((tx) => storeNamed(tx, named, suitsDeltas))));
    }
  }
  return hashes;
}

/** For the transaction that names staged blobs. Until then, whatever deletes unused ones may have taken them. */
export async function requireBlobs(tx: Transaction, hashes: readonly string[]): Promise<void> {
  for (const batch of batches([...new Set(hashes)])) {
    await tx.unusedBlob.deleteMany({ where: { hash: { in: batch } } });
    if ((await tx.blob.count({ where: { hash: { in: batch } } })) < batch.length)
      refuse(
        "conflict",
        "Some of these files were deleted from the server while they were being stored. Send them again.",
      );
  }
}
