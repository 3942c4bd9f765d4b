import type { Review } from "@/lib/review/review";
import type { Run } from "@/lib/server/database/generated/client";
import { refuse } from "@/lib/server/errors";
import { readRedacted } from "@/lib/server/storage/blobs";
import { openReview, type OpenReview } from "@/lib/server/storage/reviews";

export async function openPlan({ planHash }: Pick<Run, "planHash">): Promise<OpenReview> {
  if (!planHash) refuse("conflict", "This run has no plan.");
  return openReview(planHash, async () => (await readRedacted<Review>([planHash]))[0]);
}
