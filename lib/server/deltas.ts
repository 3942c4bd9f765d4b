import { deflateRawSync, inflateRawSync } from "node:zlib";
import { applyDelta, createDelta } from "fossil-delta";

/** A blob's two forms, neither of them encrypted. */
export type Forms = Readonly<{ full: Buffer; redacted: string | null }>;

/** Below the first a delta saves too little, and above the second it holds up its transaction for too long. */
const [SMALLEST, LARGEST] = [2048, 4 * 2 ** 20];

/** Deltas grow as a series moves away from its base. Past this share of the whole, a new base is cheaper. */
const LARGEST_SHARE = 1 / 8;

const sizeOf = ({ full, redacted }: Forms): number => full.length + (redacted?.length ?? 0);

const shrink = (base: Uint8Array, whole: Uint8Array): Buffer => deflateRawSync(createDelta(base, whole));
export const expandFull = (base: Uint8Array, delta: Uint8Array): Buffer =>
  Buffer.from(applyDelta(base, inflateRawSync(delta)));

export const suitsDeltas = (forms: Forms): boolean => sizeOf(forms) >= SMALLEST && sizeOf(forms) <= LARGEST;

/** Undefined if the two have too little in common. */
export function deltaBetween(base: Forms, whole: Forms): Forms | undefined {
  const delta = {
    full: shrink(base.full, whole.full),
    redacted:
      whole.redacted && shrink(Buffer.from(base.redacted ?? ""), Buffer.from(whole.redacted)).toString("base64"),
  };
  return sizeOf(delta) <= sizeOf(whole) * LARGEST_SHARE ? delta : undefined;
}

export const expandRedacted = (base: string | null, delta: string): string =>
  String(expandFull(Buffer.from(base ?? ""), Buffer.from(delta, "base64")));
