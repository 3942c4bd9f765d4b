import { foldedJson } from "@/lib/collections/repeats";
import type { PackedReview } from "@/lib/jobs/plan";
import type { Summary } from "@/lib/review/diff/changes";
import type { Review } from "@/lib/review/review";
import type { ImpactInputs } from "@/lib/review/summary/impact";
import { summarisePlan } from "@/lib/review/summary/summary";

/** A large review takes many times its length as objects, so only an evaluation, which has a memory limit, holds those. */
export const packReview = (review: Review, counts: Summary, inputs: Omit<ImpactInputs, "changes">): PackedReview => ({
  reviewJson: Buffer.from(foldedJson(review)),
  summary: { ...counts, words: summarisePlan(review, inputs) },
  findings: inputs.findings,
});
