// This check compares a plan with earlier runs, so it reads their stored reviews, and is not one of the detectors.
import { groupBy } from "@/lib/collections/maps";
import type { ChangeView } from "@/lib/review/diff/changes";
import type { DiffRow } from "@/lib/review/diff/rows";
import type { Review } from "@/lib/review/review";
import type { Shown } from "@/lib/secrets/redacted";
import { listed } from "./detector";
import type { Finding } from "./finding";

export const REVERTED_BEFORE = "reverted-before";

/** A run that was taken back. `changes` are those that its undo took back, or those of the revert. */
export type Setback = Readonly<{ number: number; how: "undone" | "reverted"; changes: readonly ChangeView[] }>;

const LONGEST_VALUE = 80;

/** What tells one value from another. Rows have no secret's hash, so a secret goes by all those of its object. */
function identityOf({ key, secrets }: ChangeView, path: string, value: Shown | undefined): string | undefined {
  if (!value || value.kind === "unknown") return undefined;
  return JSON.stringify([key, path, value.kind === "secret" ? secrets : value.text]);
}

const isNews = ({ change, folded }: DiffRow): boolean => change !== "same" && !folded;

/** An undo rejects what its run brought, and a revert what it took away. A revert keeps today's secrets. */
function rejectedBy({ how, changes }: Setback): [string, string | undefined][] {
  return changes.flatMap((change) =>
    change.rows.filter(isNews).flatMap(({ path, before, after }) => {
      const value = how === "undone" ? after : before?.kind === "secret" ? undefined : before;
      const identity = identityOf(change, path, value);
      return identity
        ? [[identity, how === "undone" ? change.imageDigest : undefined] as [string, string | undefined]]
        : [];
    }),
  );
}

function describe({ path, after }: DiffRow): string {
  const isShort = after && after.kind !== "secret" && after.text.length <= LONGEST_VALUE && !after.text.includes("\n");
  return isShort
    ? `${path} = ${after.kind === "string" ? JSON.stringify(after.text) : after.text}`
    : `the same ${path}`;
}

/** A warning for each block to which a plan gives a value that was taken back. `setbacks` are newest first. */
export function revertedBefore({ changes, graph }: Review, setbacks: readonly Setback[]): Finding[] {
  const rejected = new Map(
    setbacks
      .toReversed()
      .flatMap((setback) => rejectedBy(setback).map(([value, digest]) => [value, { setback, digest }])),
  );
  const returns = changes.flatMap((change) =>
    change.rows.filter(isNews).flatMap((row) => {
      const earlier = rejected.get(identityOf(change, row.path, row.after) ?? "");
      // A tag that has been published again is another image.
      const isRepublished =
        /^(name|image)$|\.image$/.test(row.path) &&
        earlier?.digest &&
        change.imageDigest &&
        earlier.digest !== change.imageDigest;
      return earlier && !isRepublished ? { change, row, setback: earlier.setback } : [];
    }),
  );
  const locations = new Map(graph.map(({ id, location }) => [id, location]));
  return Array.from(
    groupBy(returns, ({ change }) => change.block),
    ([block, all]) => {
      const setback = setbacks.find((one) => all.some((each) => each.setback === one))!;
      const found = all.filter((each) => each.setback === setback);
      const values = listed([...new Set(found.map(({ row }) => describe(row)))]);
      const history =
        setback.how === "undone"
          ? `as in run ${setback.number}, which was undone`
          : `which run ${setback.number} reverted`;
      const location = locations.get(block);
      return {
        code: REVERTED_BEFORE,
        severity: "warning",
        address: found.every(({ change }) => change === found[0].change) ? found[0].change.key : block,
        message: `This plan brings back ${values}, ${history}.`,
        location: location && { file: location.file, line: location.line },
        fix: "If what went wrong then has not been mended, take this change out of the files or variables.",
      };
    },
  );
}
