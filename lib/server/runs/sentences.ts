import { summarySentences } from "@/lib/review/summary/summary";
import type { Run } from "@/lib/server/database/generated/client";

/** Once an apply has begun, or never will, what it would stop or erase is no longer news. */
export const isAhead = (status: Run["status"]): boolean => ["planned", "previewed", "approved"].includes(status);

/** A run's summary as text. `quote` sets users' text apart, as the medium needs. */
export function sentencesOf(
  { status, summary }: Pick<Run, "status" | "summary">,
  quote?: (text: string) => string,
): string[] {
  const { causes = [], impact = [] } = summary?.words ?? {};
  return summarySentences({ causes, impact: isAhead(status) ? impact : [] }, quote);
}
