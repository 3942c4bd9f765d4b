import { type Phrase, phraseText } from "@/lib/review/summary/phrase";
import { summaryPhrases } from "@/lib/review/summary/summary";
import type { Run } from "@/lib/server/database/generated/client";

type Summed = Pick<Run, "status" | "summary">;

/** Once an apply has begun, or never will, what it would stop or erase is no longer news. */
export const isAhead = (status: Run["status"]): boolean => ["planned", "previewed", "approved"].includes(status);

export function phrasesOf({ status, summary }: Summed): Phrase[] {
  const { causes = [], impact = [] } = summary?.words ?? {};
  return summaryPhrases({ causes, impact: isAhead(status) ? impact : [] });
}

/** A run's summary as text. `quote` sets users' text apart, as the medium needs. */
export const sentencesOf = (run: Summed, quote?: (text: string) => string): string[] =>
  phrasesOf(run).map((phrase) => phraseText(phrase, quote));
