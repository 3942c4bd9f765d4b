import type { Review } from "@/lib/review/review";
import { summarisePlan } from "@/lib/review/summary/summary";
import type { Run } from "@/lib/server/database/generated/client";
import { runKinds } from "./kinds";

type Planned = Pick<Run, "kind" | "options" | "findings" | "outlook"> &
  Readonly<{ summary: NonNullable<Run["summary"]> }>;

/** A run's counts, with its summary in words. Those are stored so that a list of runs opens no review. */
export function withWords({ kind, options, findings, outlook, summary }: Planned, review: Review): Planned["summary"] {
  const takesSnapshots = runKinds[kind].appliedHere && options.snapshots !== "none";
  return { ...summary, words: summarisePlan(review, { findings, outlook, takesSnapshots }) };
}
