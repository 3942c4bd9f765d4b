import { setTimeout as sleep } from "node:timers/promises";
import type { Execution } from "@/lib/engine/execution";
import { type Diagnostic, DiagnosticError } from "@/lib/hcl/diagnostic";
import { recordKey } from "@/lib/state/state";
import { askAbout, type Held } from "./objects";
import { isOutage, OUTAGE_PATIENCE_MS } from "./outage";
import { judge, type Wellness } from "./wellness";

const POLL_MS = 200;
/** Many objects are looked at less often, so that the watch does not load their host. */
const POLL_MS_EACH = 20;

export type Decision = "keep" | "undo";

export type WatchOptions = Readonly<{
  milliseconds: number;
  /** A failed release stays in place, to be looked at. */
  leavesFailure?: boolean;
  /** What a person has decided during the watch, if anything. */
  decision?(): Decision | undefined;
  /** Called as the watch ends. Once it resolves, `decision` must have every decision that was accepted, and change no more. */
  close?(): Promise<void>;
}>;

type Watch = Readonly<{
  objects: readonly Held[];
  milliseconds: number;
  /** Whether this object's failure ends the watch of the others. */
  isFatal(held: Held): boolean;
  /** Starts an object again if it went down with its host. */
  revive(held: Held): Promise<unknown>;
  isCalledOff(): boolean;
}>;

export const lookAt = (execution: Execution, held: Held): Promise<Wellness["condition"] | undefined> =>
  askAbout(execution, held, (calls, ...call) => calls.look(...call));

/** Watches until every object is well or has failed. Throws a DiagnosticError if their host stays away. */
export async function watch(execution: Execution, options: Watch): Promise<Map<Held, Wellness>> {
  const { objects, milliseconds, isFatal, revive, isCalledOff } = options;
  const found = new Map<Held, Wellness>();
  const pending = (): Held[] => objects.filter((held) => found.get(held)?.verdict !== "failed");
  let start = performance.now();
  let awaySince: number | undefined;

  async function lookAround(): Promise<void> {
    // A host that went away says nothing about the release, so the watch begins again when it is back.
    if (awaySince !== undefined) {
      for (const held of pending()) await revive(held).then(() => found.delete(held));
      [start, awaySince] = [performance.now(), undefined];
    }
    const askedAt = performance.now() - start;
    const looks = await Promise.all(pending().map(async (held) => [held, (await lookAt(execution, held))!] as const));
    const now = performance.now() - start;
    for (const [held, condition] of looks) {
      const [earlier, key] = [found.get(held), recordKey(held.record)];
      const next = judge(earlier, condition, { askedAt, now }, milliseconds);
      found.set(held, next);
      const { verdict, quietSince } = next;
      if (
        verdict === earlier?.verdict &&
        quietSince === earlier.quietSince &&
        condition.status === earlier.condition.status
      )
        continue;
      const secondsLeft = quietSince === undefined ? undefined : Math.max(milliseconds - (now - quietSince), 0) / 1000;
      execution.emit({ kind: "condition", key, status: condition.status, verdict, secondsLeft });
    }
  }

  while (!isCalledOff()) {
    try {
      await lookAround();
      if (pending().every((held) => found.get(held)!.verdict === "well")) break;
      if (objects.some((held) => found.get(held)!.verdict === "failed" && isFatal(held))) break;
    } catch (thrown) {
      if (!(thrown instanceof DiagnosticError) || !isOutage(thrown.diagnostics)) throw thrown;
      if (awaySince === undefined)
        execution.emit({ kind: "progress", message: "The host does not answer. Waiting for it." });
      awaySince ??= performance.now();
      if (performance.now() - awaySince > OUTAGE_PATIENCE_MS) throw thrown;
    }
    await sleep(Math.max(POLL_MS, objects.length * POLL_MS_EACH));
  }
  return found;
}

/** Says how an object failed, with what it printed. */
export async function failureOf(
  execution: Execution,
  held: Held,
  summary: string,
  detail: string,
): Promise<Diagnostic> {
  const log = await askAbout(execution, held, (calls, ...call) => calls.evidence(...call)).catch(() => undefined);
  const site = { key: recordKey(held.record), values: [held.object.value] };
  return execution.place({ severity: "error", summary, detail, log }, site);
}
