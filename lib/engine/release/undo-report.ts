import { type Diagnostic, error, hasErrors } from "@/lib/hcl/diagnostic";
import type { ReleaseNotes, UndoCause } from "./notes";
import type { Wellness } from "./wellness";

/** What became of one change of an undone run. */
export type Undone = Readonly<{
  key: string;
  outcome: "restored" | "remade" | "removed" | "kept" | "failed";
  /** Why the new object was kept. */
  why?: string;
  /** From the old object's stop until it ran again. */
  downSeconds?: number;
  /** For an object that runs: whether it was well afterwards, and if not, what it did. */
  isWell?: boolean;
  trouble?: string;
}>;

/** `isWhole` is false if something that should have gone back did not. */
export type UndoReport = Readonly<{ cause: UndoCause; isWhole: boolean; objects: readonly Undone[] }>;

/** What a try at an undo has found, by key. */
export type Tried = Readonly<{ kept: Map<string, string>; failed: Set<string>; wellness: Map<string, Wellness> }>;

export function reportUndo(notes: ReleaseNotes, tried: Tried, problems: readonly Diagnostic[]): UndoReport {
  const objects = notes.get("release")!.reversals.flatMap(({ key, before }): Undone[] => {
    const [why, wellness] = [tried.kept.get(key), tried.wellness.get(key)];
    if (!notes.get(`touched ${key}`) && !tried.failed.has(key) && wellness?.verdict !== "failed") return [];
    const done =
      !before || !notes.ledger.records.has(key) ? "removed" : notes.get(`remade ${key}`) ? "remade" : "restored";
    const [down, up] = [notes.get(`down ${key}`), notes.get(`up ${key}`)];
    return [
      {
        key,
        outcome: tried.failed.has(key) ? "failed" : why ? "kept" : done,
        why,
        downSeconds: down && up ? Math.max(Math.round((Date.parse(up) - Date.parse(down)) / 1000), 0) : undefined,
        isWell: wellness && wellness.verdict === "well",
        trouble: wellness?.reason,
      },
    ];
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
  failed: "could not be put back",
};

/** What follows the object's address in a sentence. */
export function describeUndone({ outcome, why, downSeconds, isWell, trouble }: Undone): string {
  const time = downSeconds === undefined ? "" : ` after ${downSeconds} s`;
  const health = isWell === undefined ? "" : isWell ? ", and is well" : `, but ${trouble ?? "was not seen to be well"}`;
  return `${OUTCOMES[outcome]}${why ? `, as ${why}` : time}${health}`;
}

export function describeUndo({ cause, isWhole, objects }: UndoReport): Diagnostic {
  const lines = objects.map((undone) => `${undone.key} ${describeUndone(undone)}.`);
  const advice = isWhole ? [] : ["State says what is there now. Mend what the other errors name, and plan again."];
  const summary = isWhole ? "The apply was undone" : "The apply was only partly undone";
  return { ...error(undefined, summary, [CAUSES[cause], ...lines, ...advice].join("\n")), code: "undone" };
}
