import { keyedHasher } from "@/lib/server/storage/vault";

const [QUOTE, BACKSLASH, N] = Buffer.from('"\\n');
const LEAD_BYTES = 64;

/** A string's place in a JSON text, without its quotes. */
export type LongString = Readonly<{
  start: number;
  end: number;
  /** Where its last lines begin, with the escaped line break before them. At `end` if no line is short enough. */
  tailStart: number;
  /** The text just before it. */
  lead: string;
  hash: string;
}>;

/** Finds the strings of over `longest` bytes in a JSON text that is too large to hold. A tail has at most `tailBytes`. */
export async function findLongStrings(
  json: AsyncIterable<Buffer>,
  longest: number,
  tailBytes: number,
): Promise<LongString[]> {
  const found: LongString[] = [];
  let [offset, start, isEscaped, lead, previous] = [0, -1, false, "", Buffer.alloc(0)];
  let breaks: number[] = [];
  /** Only a string that goes on past a chunk has one. */
  let hasher: ReturnType<typeof keyedHasher> | undefined;
  for await (const chunk of json) {
    const textBefore = (at: number): Buffer =>
      Buffer.concat([previous, chunk.subarray(Math.max(0, at - LEAD_BYTES), at)]).subarray(-LEAD_BYTES);
    function hashUpTo(at: number): ReturnType<typeof keyedHasher> {
      if (!hasher) lead = String(textBefore(start - offset));
      return (hasher ??= keyedHasher()).update(chunk.subarray(Math.max(0, start - offset), at));
    }
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at];
      if (isEscaped) {
        isEscaped = false;
        if (byte === N) breaks.push(offset + at - 1);
      } else if (byte === BACKSLASH) isEscaped = true;
      else if (byte === QUOTE && start < 0) start = offset + at + 1;
      else if (byte === QUOTE) {
        const end = offset + at;
        if (end - start > longest) {
          const hash = hashUpTo(at).digest("hex");
          found.push({ start, end, lead, hash, tailStart: breaks.find((place) => end - place <= tailBytes) ?? end });
        }
        [start, breaks, hasher] = [-1, [], undefined];
      }
    }
    if (start >= 0) hashUpTo(chunk.length);
    previous = Buffer.from(textBefore(chunk.length));
    offset += chunk.length;
    breaks = breaks.filter((place) => offset - place <= tailBytes);
  }
  return found;
}
