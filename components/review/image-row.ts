import type { IdNames } from "@/lib/review/diff/ids";
import type { Detail, Entry } from "@/lib/review/diff/outline";
import type { DiffRow } from "@/lib/review/diff/rows";

const IMAGE_PATH = /^(task_spec\W.*\.)?image$/;

/** A workload's rows, with its image by name and tag even where the id is known only after the apply. */
export function withImageNamed(
  { image }: Entry,
  { rows, ids, imageDigest }: Detail,
): { rows: readonly DiffRow[]; names?: IdNames } {
  const row = image && rows.find(({ path }) => IMAGE_PATH.test(path));
  if (!row) return { rows, names: ids };
  const isAwaited = row.after?.kind === "unknown" && image.after;
  const untold = image.before === image.after ? `${image.after} (its digest is known after apply)` : image.after;
  const after = isAwaited
    ? { kind: "literal" as const, text: (imageDigest !== row.before?.text && imageDigest) || untold! }
    : row.after;
  // Several tags may mean one image, and the workload knows which is its own.
  const own = [
    [row.before?.text, image.before],
    [after?.text, image.after],
  ].filter(([id, name]) => id?.startsWith("sha256:") && name && !name.startsWith("sha256:"));
  return {
    rows: rows.map((one) => (one === row ? { ...row, after } : one)),
    names: { ...ids, ...Object.fromEntries(own) },
  };
}
