import type { DiffRow } from "./rows";

/** What each id stands for: an image's name and tag, or an object's name. */
export type IdNames = Readonly<Partial<Record<string, string>>>;

/** A digest or Docker's id of an object, or else what may be Swarm's id of one. */
export const ID = /\b((?:sha256:)?[0-9a-f]{64}|[0-9a-z]{25})\b/g;

/** Undefined where no id in the rows has a name. */
export function nameIds(
  rows: readonly DiffRow[],
  nameOfId: (id: string, side: "before" | "after") => string | undefined,
): IdNames | undefined {
  const named = rows.flatMap((row) =>
    (["before", "after"] as const).flatMap((side) =>
      (`${row.path} ${row[side]?.text}`.match(ID) ?? []).map((id) => [id, nameOfId(id, side)] as const),
    ),
  );
  const known = named.filter(([id, name]) => name && name !== id);
  return known.length > 0 ? Object.fromEntries(known) : undefined;
}
