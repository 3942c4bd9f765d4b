import type { Review } from "@/lib/review/review";
import { causeSentences } from "./cause-sentences";
import { type Impact, type ImpactInputs, impactOf } from "./impact";
import type { Phrase } from "./phrase";

/** A plan in a few sentences. Every page, message and command that sums a plan up shows these. */
export type PlanSummary = Readonly<{ causes: readonly Phrase[]; impact: readonly Impact[] }>;

export function summarisePlan(review: Review, inputs: Omit<ImpactInputs, "changes">): PlanSummary {
  const causes = causeSentences(review);
  return { causes, impact: causes.length > 0 ? impactOf({ ...inputs, changes: review.changes }) : [] };
}

export const summaryPhrases = ({ causes, impact }: PlanSummary): Phrase[] => [
  ...causes,
  ...impact.map(({ phrase }) => phrase),
];
