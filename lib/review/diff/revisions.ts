import type { Review } from "@/lib/review/review";
import type { ChangeView } from "./changes";
import type { ChangeKind } from "./kinds";
import { substance } from "./outline";
import type { DiffRow } from "./rows";

/** What one plan does differently from an earlier one. A kind is absent where that plan leaves the address alone. */
export type Revision = Readonly<{ key: string; was?: ChangeKind; now?: ChangeKind; rows: readonly DiffRow[] }>;

const acting = ({ changes, outputs }: Review): Map<string, ChangeView> =>
  new Map([...changes, ...outputs].flatMap((change) => (change.kind === "unchanged" ? [] : [[change.key, change]])));

/** From the values that one plan would end with to the other's. */
function revisedRows(was: ChangeView, now: ChangeView): DiffRow[] {
  const [olds, news] = [was, now].map(({ rows }) => new Map(rows.map((row) => [row.path, row])));
  return [...new Set([...news.keys(), ...olds.keys()])].flatMap((path): DiffRow[] => {
    const sides = [olds.get(path), news.get(path)];
    const [before, after] = sides.map((row) => row?.after);
    if (sides.every((row) => !row || row.folded) || JSON.stringify(before) === JSON.stringify(after)) return [];
    return [{ path, change: !before ? "add" : !after ? "remove" : "change", before, after }];
  });
}

export function revisionsBetween(earlier: Review, later: Review): Revision[] {
  const [olds, news] = [acting(earlier), acting(later)];
  return [...new Set([...news.keys(), ...olds.keys()])].flatMap((key) => {
    const [was, now] = [olds.get(key), news.get(key)];
    if (was && now && substance(was) === substance(now)) return [];
    const rows = was && now ? revisedRows(was, now) : (now?.rows.filter(({ folded }) => !folded) ?? []);
    return [{ key, was: was?.kind, now: now?.kind, rows }];
  });
}

export function revisionVerdict({ was, now }: Revision): string {
  if (!now) return `no longer planned (was ${was})`;
  if (!was) return `newly planned: ${now}`;
  return was === now ? `${now}, differently` : `now ${now} (was ${was})`;
}
