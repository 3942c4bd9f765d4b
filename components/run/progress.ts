import type { Undone } from "@/lib/engine/release/undo-report";
import type { BlockChange } from "@/lib/review/diff/changes";
import type { RunEvent } from "@/lib/server/runs/events";

/** Worst first. "down" is for an object that the run took away and did not replace. */
const STATES = ["failed", "down", "running", "watched", "waiting", "kept", "undone", "not done", "done"] as const;

export type Progress = Readonly<{
  state: (typeof STATES)[number];
  /** What is true of the object, where the state's name does not say it. */
  label?: string;
  from?: string;
  until?: string;
  message?: string;
}>;

/** How a run ended: the addresses that its errors name, and what an undo did. */
export type Ending = Readonly<{ failed?: ReadonlySet<string>; undone?: readonly Undone[] }>;

type Step = Extract<RunEvent, { kind: "step" }>;
export type Condition = Extract<RunEvent, { kind: "condition" }>;

/** What the events have said of one change. */
type Story = {
  kind: BlockChange["kind"];
  done: Set<Step["action"]>;
  open: Set<Step["action"]>;
  failed: Set<Step["action"]>;
  condition?: Condition;
} & Partial<Record<"from" | "until" | "message", string>>;

const WITH_STEPS = ["create", "update", "destroy", "read", "replace"];

/** These change only state, so they have no steps, and every undo takes them back. */
const TAKEN_BACK: Partial<Record<BlockChange["kind"], Progress>> = {
  move: { state: "undone", label: "moved back" },
  import: { state: "undone", label: "out of state again" },
  forget: { state: "undone", label: "back in state" },
};

const UNDONE: Record<Undone["outcome"], Progress> = {
  restored: { state: "undone", label: "put back" },
  remade: { state: "undone", label: "put back, under a new id" },
  removed: { state: "undone", label: "removed again" },
  kept: { state: "kept" },
  gone: { state: "down", label: "deleted, not made again" },
  failed: { state: "down", label: "not put back" },
};

/** The old half of a replacement that starts first is destroyed under a deposed key, which the plan does not have. */
export const withoutDeposed = (address: string): string => address.replace(/ \(deposed object \w+\)$/, "");

const isMade = ({ done }: Story): boolean => done.has("create") || done.has("update") || done.has("read");
const oldOne = ({ done }: Story): string | undefined =>
  done.has("delete") ? "deleted" : done.has("set-aside") ? "set aside" : undefined;

function whileApplying(story: Story, isUndoing: boolean): Progress {
  const { kind, done, open, failed, condition, from, until, message } = story;
  if (open.has("restore") || open.has("remove")) return { state: "running", label: "being undone" };
  if (failed.has("restore") || failed.has("remove")) return UNDONE.failed;
  if (done.has("restore")) return UNDONE.restored;
  if (done.has("remove") && kind === "create") return UNDONE.removed;
  if (failed.size > 0 || condition?.verdict === "failed") return { state: "failed", from, until };
  if (open.size > 0) return { state: "running", from, message };
  if (isUndoing) return from ? { state: "waiting", label: "to be undone" } : { state: "not done" };
  if (condition?.verdict === "waiting")
    return { state: "watched", label: condition.status === "running" ? undefined : condition.status };
  if (isMade(story) || (kind === "destroy" && done.has("delete"))) return { state: "done", from, until };
  return { state: "waiting", label: oldOne(story) && (kind === "destroy" ? "set aside" : `old one ${oldOne(story)}`) };
}

function afterApply(story: Story, isApplied: boolean, hasError: boolean): Progress {
  const { kind, done, open, failed, from, until } = story;
  const old = oldOne(story);
  if (isApplied && failed.has("delete"))
    return {
      state: "kept",
      label: kind === "destroy" ? `${old ? "set aside, " : ""}not deleted` : "old one not deleted",
    };
  // An apply that succeeded may have found a step needless once its values were known.
  if (isApplied) return { state: "done", from, until };
  if (kind === "replace" && old && !isMade(story))
    return hasError || failed.size > 0
      ? { state: "failed", label: `failed, old one ${old}` }
      : { state: "down", label: open.size > 0 ? `cut off, old one ${old}` : `${old}, not made again` };
  if (hasError || failed.size > 0) return { state: "failed", from: until && from, until };
  if (open.size > 0) return { state: "down", label: "cut off" };
  if (kind === "replace" && isMade(story) && !done.has("delete"))
    return { state: "kept", label: `made, old one ${old ?? "not deleted"}` };
  if (kind === "destroy" && old === "set aside") return { state: "kept", label: "set aside, not deleted" };
  return isMade(story) || old ? { state: "done", from, until } : { state: "not done" };
}

function afterUndo(undone: Undone | undefined, hasError: boolean): Progress {
  const now: Progress = undone ? UNDONE[undone.outcome] : { state: "not done", label: "not touched" };
  if (undone?.outcome === "failed") return now;
  const label = `${now.label ?? now.state}${undone?.isWell === false ? ", not well" : ""}`;
  if (hasError) return { state: "failed", label: `failed, ${label}` };
  return { state: undone?.isWell === false ? "down" : now.state, label };
}

function tell(story: Story, event: RunEvent): void {
  if (event.kind === "progress") story.message = event.message;
  if (event.kind === "condition") story.condition = event;
  if (event.kind !== "step" || event.action === "import") return;
  const { action, state, at } = event;
  // The wait for the watch is no part of the time that a change took.
  const isTimed = !(action === "delete" && isMade(story));
  if (state === "started") {
    story.open.add(action);
    story.failed.delete(action);
    story.from ??= at;
    story.message = undefined;
  } else {
    story.open.delete(action);
    story[state].add(action);
    if (isTimed) story.until = at;
  }
}

/** Where each change of an apply stands, worked out from what is stored, so that a reload loses nothing. */
export function progressOf(
  changes: readonly BlockChange[],
  events: readonly RunEvent[],
  { failed, undone }: Ending = {},
): Map<string, Progress> {
  const start = events.findIndex((event) => event.kind === "status" && event.status === "applying");
  if (start < 0) return new Map();

  const stories = new Map<string, Story>();
  for (const { key, kind } of changes)
    if (WITH_STEPS.includes(kind)) stories.set(key, { kind, done: new Set(), open: new Set(), failed: new Set() });
  let [status, isUndoing]: [string | undefined, boolean] = [undefined, false];
  for (const event of events.slice(start + 1)) {
    if (event.kind === "status" && event.status !== "stopping") status = event.status;
    if (event.kind === "stage") isUndoing = event.stage === "undo";
    // An undo watches the old objects, and it is the new ones that a row speaks of.
    if (!("address" in event) || !event.address || (isUndoing && event.kind === "condition")) continue;
    const story = stories.get(event.address) ?? stories.get(withoutDeposed(event.address));
    if (story) tell(story, event);
  }

  const outcomes = undone && new Map(undone.map((one) => [one.key, one]));
  function conclude(key: string, story: Story): Progress {
    if (outcomes) return afterUndo(outcomes.get(key), !!failed?.has(key));
    return status ? afterApply(story, status === "applied", !!failed?.has(key)) : whileApplying(story, isUndoing);
  }
  const progress = new Map(Array.from(stories, ([key, story]) => [key, conclude(key, story)]));
  for (const { key, kind } of outcomes ? changes : [])
    if (TAKEN_BACK[kind])
      progress.set(key, outcomes!.get(key)?.outcome === "failed" ? UNDONE.failed : TAKEN_BACK[kind]);
  return progress;
}

/** One state for a block's instances. */
export function overall(states: readonly Progress["state"][]): Progress["state"] | undefined {
  const worst = STATES.find((state) => states.includes(state));
  return worst === "waiting" && states.includes("done") ? "running" : worst;
}

/** The addresses that failed before the present stage. */
export function failuresOf(events: readonly RunEvent[]): string[] {
  const before = events.slice(
    0,
    events.findLastIndex(({ kind }) => kind === "stage"),
  );
  const failures = before.flatMap((event) =>
    (event.kind === "condition" && event.verdict === "failed") || (event.kind === "step" && event.state === "failed")
      ? event.address
      : [],
  );
  return [...new Set(failures)];
}

/** The latest condition of each object that the present stage watches. */
export function conditionsOf(events: readonly RunEvent[]): Condition[] {
  const since = events.slice(events.findLastIndex(({ kind }) => kind === "stage"));
  const latest = new Map(
    since.flatMap((event) => (event.kind === "condition" ? [[event.address, event] as const] : [])),
  );
  return [...latest.values()];
}
