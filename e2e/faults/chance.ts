import { createHash } from "node:crypto";

export const SEED = process.env.SEED ?? "1";

/** A number from 0 up to 1 that depends only on the seed and the words. */
export const chance = (...words) =>
  createHash("sha256")
    .update([SEED, ...words].join())
    .digest()
    .readUInt32BE() /
  2 ** 32;
