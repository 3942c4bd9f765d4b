/** A problem, from when it shows until it has stayed away for a while. Times are in milliseconds. */
export type Incident = Readonly<{ openedAt: number; wellSince?: number; isTold: boolean }>;

export type Timing = Readonly<{
  now: number;
  /** How long after it opens an incident is told of, if the problem is there then or comes back. */
  patienceMs: number;
  /** How long the problem must stay away. What flaps faster than this is one incident. */
  recoveryMs: number;
}>;

/** `dueAt` is when to ask again, even if nothing changes. */
export type Turn = Readonly<{ incident: Incident | null; news?: "degraded" | "recovered"; dueAt?: number }>;

export function advanceIncident(open: Incident | null, isWell: boolean, { now, patienceMs, recoveryMs }: Timing): Turn {
  // A time ahead of now is from before the clock was set back.
  const openedAt = Math.min(open?.openedAt ?? now, now);
  if (!isWell) {
    if (open?.isTold) return { incident: { openedAt, isTold: true } };
    const dueAt = openedAt + patienceMs;
    return now < dueAt
      ? { incident: { openedAt, isTold: false }, dueAt }
      : { incident: { openedAt, isTold: true }, news: "degraded" };
  }
  if (!open) return { incident: null };
  const wellSince = Math.min(open.wellSince ?? now, now);
  const dueAt = wellSince + recoveryMs;
  if (now < dueAt) return { incident: { ...open, wellSince }, dueAt };
  return { incident: null, news: open.isTold ? "recovered" : undefined };
}
