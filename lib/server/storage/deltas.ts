import { deflateRawSync, inflateRawSync } from "node:zlib";

/** A blob's two forms, neither of them encrypted. */
export type Forms = Readonly<{ full: Buffer; redacted: string | null }>;

const SMALLEST = 2048;

/** Everyone waits for the transaction that makes them. */
export const [MOST_DELTAS, MOST_BYTES] = [32, 6 * 2 ** 20];

/** So that no delta is made between two that have little in common. */
const HEAD_START = 7;

const sizeOf = ({ full, redacted }: Forms): number => full.length + (redacted?.length ?? 0);

/** Bytes of the base, or new ones as Latin-1. */
type Part = [start: number, end: number] | string;

/** A line of a file or an object of JSON. Cutting by content lets two editions fall back into step after a change. */
const PIECE = /[^]{1,16}[^\n}]*[\n}]?/g;

/** `shrink` takes linear time whatever the content, which a search for the longest match does not. */
function shrink(base: Buffer, whole: Buffer): Buffer {
  const old = base.toString("latin1");
  const starts = new Map(Array.from(old.matchAll(PIECE), ({ 0: piece, index }) => [piece, index]));
  const parts: Part[] = [];
  for (const [piece] of whole.toString("latin1").matchAll(PIECE)) {
    const [last, start] = [parts.at(-1), starts.get(piece)];
    if (Array.isArray(last) && old.startsWith(piece, last[1])) last[1] += piece.length;
    else parts.push(start === undefined ? piece : [start, start + piece.length]);
  }
  return deflateRawSync(JSON.stringify(parts));
}

export function expandFull(base: Buffer, delta: Buffer): Buffer {
  const parts: Part[] = JSON.parse(String(inflateRawSync(delta)));
  return Buffer.concat(
    parts.map((part) => (Array.isArray(part) ? base.subarray(...part) : Buffer.from(part, "latin1"))),
  );
}

/** Gives a test for which blobs of one transaction are worth a delta. Once its allowance is spent, none is. */
export function deltaAllowance(): (forms: Forms) => boolean {
  let [count, bytes] = [MOST_DELTAS, MOST_BYTES];
  return (forms) => {
    const size = sizeOf(forms);
    if (size < SMALLEST || size > bytes || count === 0) return false;
    [count, bytes] = [count - 1, bytes - size];
    return true;
  };
}

/**
 * Undefined once a new base is cheaper. Deltas grow as a series moves away from its base, so that is when the
 * `editions` that rest on it, at this size, would have paid for one.
 */
export function deltaBetween(base: Forms, whole: Forms, editions: number): Forms | undefined {
  const delta = {
    full: shrink(base.full, whole.full),
    redacted:
      whole.redacted && shrink(Buffer.from(base.redacted ?? ""), Buffer.from(whole.redacted)).toString("base64"),
  };
  return sizeOf(delta) * (editions + HEAD_START) <= sizeOf(whole) ? delta : undefined;
}

export const expandRedacted = (base: string | null, delta: string): string =>
  String(expandFull(Buffer.from(base ?? ""), Buffer.from(delta, "base64")));
