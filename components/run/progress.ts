import type { BlockChange } from "@/lib/review/diff/changes";
import type { RunEvent } from "@/lib/server/runs/events";

export type Progress = Readonly<{
  state: "waiting" | "running" | "done" | "failed" | "not done";
  from?: string;
  until?: string;
  message?: string;
}>;

const STEP_COUNTS: Partial<Record<BlockChange["kind"], number>> = {
  create: 1,
  update: 1,
  destroy: 1,
  read: 1,
  replace: 2,
};

/** The old half of a replacement that starts first is destroyed under a deposed key, which the plan does not have. */
export const withoutDeposed = (address: string): string => address.replace(/ \(deposed object \w+\)$/, "");

/** Where each change of an apply stands, worked out from the run's events alone, so that a reload loses nothing. */
export function progressOf(changes: readonly BlockChange[], events: readonly RunEvent[]): Map<string, Progress> {
  const start = events.findIndex((event) => event.kind === "status" && event.status === "applying");
  if (start < 0) return new Map();

  const stepsLeft = new Map(
    changes.flatMap(({ key, kind }) => (STEP_COUNTS[kind] ? [[key, STEP_COUNTS[kind]] as const] : [])),
  );
  const progress = new Map<string, Progress>(Array.from(stepsLeft.keys(), (key) => [key, { state: "waiting" }]));
  for (const event of events.slice(start + 1)) {
    if (event.kind === "status" && event.status !== "stopping") {
      // An apply that succeeded may have found a step needless once its values were known.
      const state = event.status === "applied" ? "done" : "not done";
      for (const [key, now] of progress)
        if (now.state === "waiting" || now.state === "running") progress.set(key, { state });
    }
    if ((event.kind !== "step" && event.kind !== "progress") || !event.address) continue;
    const key = progress.has(event.address) ? event.address : withoutDeposed(event.address);
    const now = progress.get(key);
    if (!now) continue;

    if (event.kind === "progress") progress.set(key, { ...now, message: event.message });
    else if (event.state === "started") progress.set(key, { state: "running", from: now.from ?? event.at });
    else if (event.state === "failed") progress.set(key, { state: "failed", from: now.from, until: event.at });
    else {
      stepsLeft.set(key, (stepsLeft.get(key) ?? 1) - 1);
      if (!stepsLeft.get(key)) progress.set(key, { state: "done", from: now.from, until: event.at });
    }
  }
  return progress;
}

/** One state for a block's instances. */
export function overall(states: readonly Progress["state"][]): Progress["state"] | undefined {
  if (states.includes("done") && states.includes("waiting") && !states.includes("failed")) return "running";
  return (["failed", "running", "waiting", "not done", "done"] as const).find((state) => states.includes(state));
}
