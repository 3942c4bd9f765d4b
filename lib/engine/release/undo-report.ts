import { type Diagnostic, error, hasErrors } from "@/lib/hcl/diagnostic";
import type { ReleaseNotes, Reversal, UndoCause } from "./notes";
import type { Wellness } from "./wellness";

/** What became of one change of an undone run. */
export type Undone = Readonly<{
  key: string;
  /** "gone" is for an object that the run deleted, and that undo cannot make again. */
  outcome: "restored" | "remade" | "removed" | "kept" | "gone" | "failed";
  /** Why the new object was kept. */
  why?: string;
  /** From the old object's stop until it ran again. */
  downSeconds?: number;
  /** For an object that runs: whether it was well afterwards, and if not, what it did. */
  isWell?: boolean;
  trouble?: string;
  /** For an object that runs: which one does now. Absent if its host could not be asked. */
  runs?: "old" | "new" | "none";
  /** What the new object did outside itself, and undo could not reverse, as a sentence. */
  left?: string;
  /** All of the above in words. */
  text: string;
}>;

/** `isWhole` is false if something that should have gone back did not. */
export type UndoReport = Readonly<{ cause: UndoCause; isWhole: boolean; objects: readonly Undone[] }>;

/** What a try at an undo has found, by key. Until it `isThrough`, no object is known to be back. */
export type Tried = Readonly<{
  kept: Map<string, string>;
  left: Map<string, string>;
  failed: Set<string>;
  wellness: Map<string, Wellness>;
  runs: Map<string, Undone["runs"]>;
}> & { isThrough?: boolean };

const FINAL = "an undo cannot take back a change to it";

function outcomeOf(notes: ReleaseNotes, tried: Tried, { key, before, isFinal }: Reversal): Undone["outcome"] {
  const isThere = notes.ledger.records.has(key);
  if (isFinal) return isThere ? "kept" : "gone";
  if (tried.failed.has(key) || !tried.isThrough) return "failed";
  if (tried.kept.has(key)) return "kept";
  return !before || !isThere ? "removed" : notes.get(`remade ${key}`) ? "remade" : "restored";
}

export function reportUndo(notes: ReleaseNotes, tried: Tried, problems: readonly Diagnostic[]): UndoReport {
  const objects = notes.get("release")!.reversals.flatMap((reversal): Undone[] => {
    const { key, isFinal } = reversal;
    const [why, wellness] = [isFinal ? FINAL : tried.kept.get(key), tried.wellness.get(key)];
    if (!notes.get(`touched ${key}`) && !tried.failed.has(key) && wellness?.verdict !== "failed") return [];
    const outcome = outcomeOf(notes, tried, reversal);
    // A create that failed before it made anything has left nothing.
    if (outcome === "gone" && !notes.get(`down ${key}`)) return [];
    const [down, up] = [notes.get(`down ${key}`), notes.get(`up ${key}`)];
    const undone = {
      key,
      outcome,
      why,
      downSeconds: down && up ? Math.max(Math.round((Date.parse(up) - Date.parse(down)) / 1000), 0) : undefined,
      isWell: wellness && wellness.verdict === "well",
      trouble: wellness?.reason,
      runs: tried.runs.get(key),
      left: tried.left.get(key),
    };
    return [{ ...undone, text: `${key} ${describeUndone(undone)}. ${undone.left ?? ""}`.trim() }];
  });
  return { cause: notes.get("undo")!, isWhole: !hasErrors(problems), objects };
}

const CAUSES: Readonly<Record<UndoCause, string>> = {
  failure: "The release failed.",
  request: "The release was called off during its watch.",
  stop: "The apply was stopped before the release had proved itself.",
  crash: "The apply was cut off before the release had proved itself.",
};

const OUTCOMES: Readonly<Record<Undone["outcome"], string>> = {
  restored: "is back",
  remade: "was made again from its record",
  removed: "was removed",
  kept: "stays",
  gone: "stays deleted",
  failed: "could not be put back",
};

/** What follows the object's address in a sentence. */
function describeUndone({ outcome, why, downSeconds, isWell, trouble, runs }: Omit<Undone, "text">): string {
  if (outcome === "failed" && runs)
    return `${OUTCOMES.failed}, and ${runs === "none" ? "does not run" : `the ${runs} one runs${trouble ? `, but ${trouble}` : ""}`}`;
  const time = downSeconds === undefined ? "" : ` after ${downSeconds} s`;
  const health = isWell === undefined ? "" : isWell ? ", and is well" : `, but ${trouble ?? "was not seen to be well"}`;
  return `${OUTCOMES[outcome]}${why ? `, as ${why}` : time}${health}`;
}

export function describeUndo({ cause, isWhole, objects }: UndoReport): Diagnostic {
  const lines = objects.map(({ text }) => text);
  const advice = isWhole ? [] : ["State says what is there now. Mend what the other errors name, and plan again."];
  const summary = isWhole ? "The apply was undone" : "The apply was only partly undone";
  return { ...error(undefined, summary, [CAUSES[cause], ...lines, ...advice].join("\n")), code: "undone" };
}
