import { LRUCache } from "lru-cache";
import { type Outline, outlineReview } from "@/lib/review/diff/outline";
import type { Review } from "@/lib/review/review";
import { singleton } from "@/lib/server/singleton";

const KEPT_ITEMS = 60_000;
const KEPT_MS = 10 * 60_000;

export type OpenReview = Outline & Readonly<{ review: Review }>;

const open = singleton(
  "reviews",
  () =>
    new LRUCache<string, OpenReview, () => Promise<Review>>({
      max: 50,
      maxSize: KEPT_ITEMS,
      sizeCalculation: ({ entries, review }) => 1 + entries.length + review.graph.length,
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
