import { isUtf8 } from "node:buffer";
import { diffArrays } from "diff";

const BOM = "\ufeff";
const MOST_EDITS = 2000;

/**
 * An editor in a browser has one line ending and no byte order mark. This gives each line that it left alone its own
 * ending back, and new lines the file's usual one.
 */
export function withEndingsOf(original: Buffer | undefined, edited: Buffer): Buffer {
  if (!original || !isUtf8(original) || !isUtf8(edited)) return edited;
  const mark = String(original).startsWith(BOM) ? BOM : "";
  const [before, after] = [original, edited].map((content) => String(content).replace(/^\ufeff/, ""));
  const endings = before.match(/\r?\n/g) ?? [];
  const windows = endings.filter((ending) => ending === "\r\n").length;
  if (windows === 0) return mark ? Buffer.from(mark + after) : edited;

  const usual = windows * 2 >= endings.length ? "\r\n" : "\n";
  const lines = after.split(/\r?\n/);
  const changes = windows < endings.length && diffArrays(before.split(/\r?\n/), lines, { maxEditLength: MOST_EDITS });
  const kept = new Map<number, string | undefined>();
  let [from, to] = [0, 0];
  for (const { added, removed, count } of changes || []) {
    if (!added && !removed) for (let line = 0; line < count; line++) kept.set(to + line, endings[from + line]);
    if (!added) from += count;
    if (!removed) to += count;
  }
  const ended = lines.map((line, at) => (at === lines.length - 1 ? line : line + (kept.get(at) ?? usual)));
  return Buffer.from(mark + ended.join(""));
}
