import type { Condition } from "./condition";

/** What the looks at one object add up to. Times are in milliseconds since the watch began. */
export type Wellness = Readonly<{
  condition: Condition;
  verdict: "waiting" | "well" | "failed";
  /** When the present stretch of steady running began. */
  quietSince?: number;
  /** Why it has failed, as the end of a sentence about it. */
  reason?: string;
}>;

/** When a condition was asked for, and when the answer came. It held at some moment between the two. */
type Look = Readonly<{ askedAt: number; now: number }>;

/** An object is well once it has run for `length` with no restart. It may restart until its patience runs out. */
export function judge(
  earlier: Wellness | undefined,
  condition: Condition,
  { askedAt, now }: Look,
  length: number,
): Wellness {
  const { status, phrase, startedAt, patienceSeconds } = condition;
  if (status === "unhealthy" || status === "ended" || status === "missing")
    return { condition, verdict: "failed", reason: phrase };

  const hasRestarted = earlier !== undefined && earlier.condition.startedAt !== startedAt;
  if ((status !== "running" || hasRestarted) && askedAt > patienceSeconds * 1000) {
    const what = status === "starting" && !hasRestarted ? phrase : "keeps restarting";
    return { condition, verdict: "failed", reason: `${what} after ${Math.round(now / 1000)} s` };
  }
  if (status !== "running") return { condition, verdict: "waiting" };
  const quietSince = (hasRestarted ? undefined : earlier?.quietSince) ?? now;
  return { condition, verdict: Math.max(askedAt - quietSince, 0) >= length ? "well" : "waiting", quietSince };
}
