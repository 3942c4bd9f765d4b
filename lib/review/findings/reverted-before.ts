// This check compares a plan with earlier runs, so it reads their stored reviews, and is not one of the detectors.
import { createHash } from "node:crypto";
import { groupBy } from "@/lib/collections/maps";
import type { ChangeView } from "@/lib/review/diff/changes";
import type { DiffRow } from "@/lib/review/diff/rows";
import type { Review } from "@/lib/review/review";
import type { Shown } from "@/lib/secrets/redacted";
import { listed } from "./detector";
import type { Finding } from "./finding";

export const REVERTED_BEFORE = "reverted-before";

/**
 * A run that was taken back, or one that was applied in spite of a warning. `changes` are those that its undo took back,
 * or else the run's own.
 */
export type Setback = Readonly<{
  number: number;
  how: "undone" | "reverted" | "accepted";
  changes: readonly ChangeView[];
}>;

type Rejection = Readonly<{ number: number; how: "undone" | "reverted"; digest?: string }>;

/** The values that were taken back, by their identities. */
export type Rejections = ReadonlyMap<string, Rejection>;

/** A value that a change brings or takes away. `digest` tells two images of one name apart. */
type Choice = Readonly<{ identity: string; text: string; isImage?: boolean; digest?: string }>;

const LONGEST_VALUE = 80;

/** A hash, as a value may be megabytes long. */
const identify = (...parts: unknown[]): string => createHash("sha256").update(JSON.stringify(parts)).digest("base64");

function describe(path: string, { kind, text }: Shown): string {
  if (kind === "secret" || text.length > LONGEST_VALUE || text.includes("\n")) return `the same ${path}`;
  return `${path} = ${kind === "string" ? JSON.stringify(text) : text}`;
}

const namesImage = ({ block }: ChangeView, { path }: DiffRow): boolean =>
  /(^|\.)docker_image\.[^.]+$/.test(block) ? path === "name" : /(^|\.)image$/.test(path);

/** Rows have no secret's hash, so a secret goes by all those that its object ends with. A revert keeps today's secrets. */
function choicesOf(change: ChangeView, side: "before" | "after"): Choice[] {
  return change.rows.flatMap((row) => {
    const [value, isImage] = [row[side], namesImage(change, row)];
    if (row.change === "same" || (row.folded && !isImage) || !value || value.kind === "unknown") return [];
    if (value.kind === "secret" && side === "before") return [];
    const identity = identify(change.key, row.path, value.kind === "secret" ? change.secrets : value.text);
    const digest = isImage && side === "after" ? change.imageDigest : undefined;
    return { identity, text: describe(row.path, value), isImage, digest };
  });
}

/** Any one argument of a new object may be harmless, so it counts only as a whole, and by its image. */
function brought(change: ChangeView): Choice[] {
  const choices = choicesOf(change, "after");
  if (change.kind !== "create" || choices.length === 0) return choices;
  const images = choices.filter(({ isImage }) => isImage);
  const identity = identify(
    change.imageDigest,
    choices.map(({ identity }) => identity),
  );
  return choices.length === images.length ? images : [...images, { identity, text: "the same arguments" }];
}

const takenAway = (change: ChangeView): Choice[] =>
  choicesOf(change, "before").filter(({ isImage }) => isImage || change.kind !== "destroy");

/** An undo rejects what its run brought, and a revert what it took away. `setbacks` are oldest first, and only one is held at a time. */
export async function rejectionsOf(setbacks: AsyncIterable<Setback>): Promise<Rejections> {
  const rejections = new Map<string, Rejection>();
  for await (const { number, how, changes } of setbacks)
    for (const { identity, digest } of changes.flatMap(how === "reverted" ? takenAway : brought))
      if (how === "accepted") rejections.delete(identity);
      else rejections.set(identity, { number, how, digest });
  return rejections;
}

/** A warning for each block to which a plan gives a value that was taken back. */
export function revertedBefore({ changes, graph }: Review, rejections: Rejections): Finding[] {
  if (rejections.size === 0) return [];
  const returns = changes.flatMap((change) =>
    brought(change).flatMap(({ identity, text, digest }) => {
      const earlier = rejections.get(identity);
      // A tag that has been published again is another image.
      const isRepublished = earlier?.digest && digest && earlier.digest !== digest;
      return earlier && !isRepublished ? { change, text, ...earlier } : [];
    }),
  );
  const locations = new Map(graph.map(({ id, location }) => [id, location]));
  const byBlock = groupBy(returns, ({ change }) => change.block);
  return Array.from(byBlock, ([block, all]) => {
    const { number, how } = all.reduce((latest, one) => (one.number > latest.number ? one : latest));
    const found = all.filter((one) => one.number === number);
    const history = how === "undone" ? `as in run ${number}, which was undone` : `which run ${number} reverted`;
    const location = locations.get(block);
    return {
      code: REVERTED_BEFORE,
      severity: "warning",
      address: found.every(({ change }) => change === found[0].change) ? found[0].change.key : block,
      message: `This plan brings back ${listed([...new Set(found.map(({ text }) => text))])}, ${history}.`,
      location: location && { file: location.file, line: location.line },
      fix: "If what went wrong then has not been mended, take this change out of the files or variables.",
    };
  });
}
