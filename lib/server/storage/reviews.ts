import { LRUCache } from "lru-cache";
import { type Outline, outlineReview } from "@/lib/review/diff/outline";
import type { Review } from "@/lib/review/review";
import { singleton } from "@/lib/server/singleton";

const KEPT_ITEMS = 60_000;
const CHARACTERS_PER_ITEM = 1000;
const KEPT_MS = 10 * 60_000;

export type OpenReview = Outline & Readonly<{ review: Review }>;

/** Long values count too. Those of one length are mostly one string, repeated. A review of any size is kept, if need be alone. */
function weightOf({ details, review }: OpenReview): number {
  const lengths = new Set<number>();
  for (const { rows } of details)
    for (const { before, after } of rows) lengths.add(before?.text.length ?? 0).add(after?.text.length ?? 0);
  const characters = [...lengths].reduce((sum, length) => sum + length, 0);
  return Math.min(KEPT_ITEMS, 1 + details.length + review.graph.length + Math.floor(characters / CHARACTERS_PER_ITEM));
}

const open = singleton(
  "reviews",
  () =>
    new LRUCache<string, OpenReview, () => Promise<Review>>({
      max: 50,
      maxSize: KEPT_ITEMS,
      sizeCalculation: weightOf,
      ttl: KEPT_MS,
      ttlAutopurge: true,
      ignoreFetchAbort: true,
      async fetchMethod(_key, _stale, { context: read }) {
        const review = await read();
        return { review, ...outlineReview(review) };
      },
    }),
);

/** A page asks for a review in many parts, so it is read once. What `key` names must never change. */
export const openReview = (key: string, read: () => Promise<Review>): Promise<OpenReview> =>
  open().forceFetch(key, { context: read });
