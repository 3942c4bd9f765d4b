import type { RunStatus } from "@/lib/server/database/generated/enums";
import type { WaitsFor } from "@/lib/server/gate/gate";

/** `phrase` completes "The run …". */
export type StateName = Readonly<{ label: string; phrase: string }>;

const named = (label: string, phrase: string): StateName => ({ label, phrase });

/** The one name of each state of a run, for pages, messages and the CLI. */
export const stateNames = {
  queued: named("Queued", "is queued"),
  planning: named("Planning", "is being planned"),
  planned: named("Waiting for approval", "waits for approval"),
  blocked: named("Blocked by policy", "is blocked by a policy"),
  objected: named("Changes requested", "has changes requested"),
  ready: named("Ready to apply", "is ready to apply"),
  unchanged: named("No changes", "has no changes"),
  previewed: named("Plan only", "is plan-only, and cannot be applied"),
  planFailed: named("Plan failed", "failed to plan"),
  discarded: named("Discarded", "was discarded"),
  stale: named("Stale", "is stale"),
  approved: named("Approved", "was approved"),
  applying: named("Applying", "is being applied"),
  applied: named("Applied", "was applied"),
  stopping: named("Stopping", "is stopping"),
  canceled: named("Canceled", "was canceled"),
  failed: named("Failed", "failed"),
  undone: named("Undone", "was undone"),
  partlyUndone: named("Partly undone", "was only partly undone"),
} satisfies Record<RunStatus, StateName> & Record<string, StateName>;

export type RunState = Readonly<{
  status: RunStatus;
  approvedBy?: readonly string[];
  undone?: boolean;
  partlyUndone?: boolean;
}>;

const WAITING = { exception: "blocked", changes: "objected", approval: "planned", apply: "ready" } as const;

/** A status can stand for several states. With less to go by, this names the most general of them. */
export function nameState(run: RunState, waitsFor: WaitsFor = "approval"): StateName {
  if (run.undone) return run.partlyUndone ? stateNames.partlyUndone : stateNames.undone;
  if (run.status === "planned") return stateNames[WAITING[waitsFor]];
  // A run gets its approvers as its apply starts.
  return run.status === "failed" && run.approvedBy?.length === 0 ? stateNames.planFailed : stateNames[run.status];
}
