import type { Verdict } from "./track-record";

const UNITS = [
  ["days", 86_400_000, 2],
  ["h", 3_600_000, 1],
  ["min", 60_000, 1],
] as const;

/** Rounded down, so that it never claims more than is so. */
export function durationText(ms: number): string {
  const [unit, size] = UNITS.find(([, size, least]) => ms >= size * least) ?? [];
  return unit && size ? `${Math.floor(ms / size)} ${unit}` : "less than a minute";
}

/** How long it has been well there, or was. Undefined if it is not known to have been. */
export const healthyFor = (verdict: Verdict, now: number): number | undefined =>
  "since" in verdict
    ? Math.max(0, ("until" in verdict ? Date.parse(verdict.until) : now) - Date.parse(verdict.since))
    : undefined;

export function verdictText(verdict: Verdict, now: number, place = "the previous workspace"): string {
  const time = durationText(healthyFor(verdict, now) ?? 0);
  switch (verdict.state) {
    case "healthy":
      return `Healthy in ${place} for ${time}`;
    case "applied":
      return `Applied in ${place} for ${time}, with no containers to watch`;
    case "was-healthy":
      return `Was healthy in ${place} for ${time}, until ${durationText(now - Date.parse(verdict.until))} ago`;
    case "unhealthy":
      return `Runs in ${place}, which has a problem now`;
    case "was-unhealthy":
      return `Ran in ${place}, and did not stay healthy`;
    case "health-unknown":
      return `Applied in ${place}, but its health there is not known`;
    case "failed":
      return `Failed in ${place}`;
    case "reverted":
      return `Ran in ${place}, and was reverted there`;
    case "image-unknown":
      return `Not known to have run in ${place}: this plan does not name every image by its digest`;
    case "never":
      return (
        (verdict.hasOlder ? `Has not run in ${place} lately` : `Never ran in ${place}`) +
        (verdict.differs ? `, which has other ${verdict.differs}` : "")
      );
  }
}
