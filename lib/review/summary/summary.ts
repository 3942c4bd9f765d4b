import type { Review } from "@/lib/review/review";
import { causeSentences } from "./cause-sentences";
import { type Impact, type ImpactInputs, impactOf } from "./impact";
import { type Phrase, phraseText } from "./phrase";

/** A plan in a few sentences. Every page, message and command that sums a plan up shows these. */
export type PlanSummary = Readonly<{ causes: readonly Phrase[]; impact: readonly Impact[] }>;

export function summarisePlan(review: Review, inputs: Omit<ImpactInputs, "changes">): PlanSummary {
  const causes = causeSentences(review);
  return { causes, impact: causes.length > 0 ? impactOf({ ...inputs, changes: review.changes }) : [] };
}

/** `quote` sets users' text apart, as the medium needs. */
export const summarySentences = ({ causes, impact }: PlanSummary, quote?: (text: string) => string): string[] =>
  [...causes, ...impact.map(({ phrase }) => phrase)].map((phrase) => phraseText(phrase, quote));
