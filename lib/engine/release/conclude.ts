import type { Applying } from "@/lib/engine/apply/applying";
import { interrupted } from "@/lib/engine/execution";
import { recordedId } from "@/lib/engine/records";
import type { Plan } from "@/lib/engine/types";
import { type Diagnostic, hasErrors } from "@/lib/hcl/diagnostic";
import { recordKey, type State } from "@/lib/state/state";
import { encodeValue } from "@/lib/values/encoding";
import type { Json } from "@/lib/values/json";
import { asLeftovers, finish } from "./finish";
import type { Completion, Discard, UndoCause } from "./notes";
import { type Held, hold } from "./objects";
import { restoreObject } from "./restore";
import { writes } from "./retirement";
import { undo } from "./undo";
import type { UndoReport } from "./undo-report";
import { failureOf, watch, type WatchOptions } from "./watch";

/** The outputs and checks that the apply has worked out. */
export type Results = Pick<State, "outputs" | "checks">;

/** Its diagnostics come after those of the apply's execution. */
export type Ending = Readonly<{ results: Results; diagnostics: readonly Diagnostic[]; undone?: UndoReport }>;

/** What the apply wrote and means to keep running. */
async function servingObjects({ execution, ledger, notes, changes, runId }: Applying): Promise<Held[]> {
  const found: Held[] = [];
  for (const [key, change] of changes) {
    const record = ledger.records.get(key);
    if (!writes(change) || record?.writtenBy !== runId) continue;
    const connection = notes.liveConnection("new", record);
    // A provider that keeps no intents has nothing outside that could run.
    if (!connection?.provider.settle) continue;
    const held = await hold(execution, connection, record);
    if (connection.provider.release!.serves(record.address.type, held.object.value)) found.push(held);
  }
  return found;
}

/** The keys of the objects that the apply found already failing, or stopped. */
const alreadyDown = ({ notes }: Applying): Set<string> =>
  new Set(notes.get("release")?.reversals.flatMap(({ key, was }) => (was && was !== "well" ? key : [])));

/** Reports each object that fails, and taints it so that the next plan replaces it. */
async function watchRelease(applying: Applying, plan: Plan, options: WatchOptions, results: Results): Promise<void> {
  const { execution, ledger, changes, notes } = applying;
  const objects = await servingObjects(applying);
  if (objects.length === 0) return;
  notes.noteWatch(completionOf(applying, plan, results));
  await ledger.commit();
  execution.emit({
    kind: "stage",
    stage: "watch",
    outputs: results.outputs,
    canUndo: notes.get("release") !== undefined,
  });
  const excused = alreadyDown(applying);
  const found = await watch(execution, {
    objects,
    milliseconds: options.milliseconds,
    isFatal: ({ record }) => !excused.has(recordKey(record)),
    revive: (held) => restoreObject(applying, held, true),
    isCalledOff: () => execution.isStopped || options.decision?.() !== undefined,
  }).finally(options.close);
  for (const [held, { verdict, reason }] of found) {
    if (verdict !== "failed") continue;
    const key = recordKey(held.record);
    const [summary, rest] = excused.has(key)
      ? ["Container still fails", " It was not well before this run either."]
      : ["Container failed its watch", ""];
    execution.report.add([await failureOf(execution, held, summary, `${key} ${reason}.${rest}`)]);
    if (changes.get(key)!.action !== "update") ledger.put({ ...held.record, tainted: true });
  }
}

/** Whether a failure calls for an undo: something that ran well was changed, and the fault is not just an old one. */
function didHarm(applying: Applying): boolean {
  const { execution, notes, changes, done } = applying;
  const touched = notes
    .get("release")!
    .reversals.filter(({ key, was }) => was === "well" && notes.get(`touched ${key}`));
  const excused = alreadyDown(applying);
  const errors = execution.report.diagnostics.filter(({ severity }) => severity === "error");
  const isOldFault = errors.every(({ address }) => address !== undefined && excused.has(address));
  const isStranded = touched.some(({ key }) => writes(changes.get(key)!) && !done.has(key));
  return touched.length > 0 && (!isOldFault || isStranded);
}

function causeForUndo(applying: Applying, options: WatchOptions): UndoCause | undefined {
  const { execution, notes } = applying;
  const release = notes.get("release");
  if (!release) return undefined;
  const decision = options.decision?.();
  if (decision) return decision === "undo" ? "request" : undefined;
  if (options.leavesFailure && !execution.isStopped) return undefined;
  if (hasErrors(execution.report.diagnostics)) return didHarm(applying) ? "failure" : undefined;
  return execution.isStopped && release.reversals.some(({ key, isFinal }) => !isFinal && notes.get(`touched ${key}`))
    ? "stop"
    : undefined;
}

/** What was set aside, and then what was kept for it, in the plan's order. */
function discards({ ledger, changes, retirements, retired, deposed, runId }: Applying, plan: Plan): Discard[][] {
  function discardOf(planKey: string): Discard[] {
    const id = recordedId(plan.priorState.records.get(planKey)!);
    const isDue = retirements.get(planKey) !== "last" || changes.get(planKey)!.action === "delete";
    const candidates = [deposed.get(planKey), isDue ? ledger.records.get(planKey) : undefined];
    const old = candidates.find(
      (record) =>
        record && record.writtenBy !== runId && recordedId(record) === id && ledger.records.has(recordKey(record)),
    );
    if (!old) return [];
    const key = recordKey(old);
    return [{ key, stepKey: changes.get(planKey)!.action === "create-delete" ? key : planKey }];
  }
  const isLast = (key: string): boolean => retired.has(key) && retirements.get(key) === "last";
  const setAside = [...retired].filter((key) => !isLast(key));
  // An old object whose turn never came still needs its image, networks and volumes.
  const isWhole = [...retirements].every(
    ([key, retirement]) => retirement === "first" || retirement === "last" || retired.has(key),
  );
  const last = isWhole ? plan.order.map(({ deletes = [] }) => deletes.filter(isLast)) : [];
  return [setAside, ...last].map((keys) => keys.flatMap(discardOf)).filter((batch) => batch.length > 0);
}

const completionOf = (applying: Applying, plan: Plan, { outputs, checks }: Results): Completion => ({
  batches: discards(applying, plan),
  outputs: Array.from(outputs, ([name, value]): [string, Json] => [name, encodeValue(value)]),
  checks,
});

/** All that follows the Change stage: Watch, if there are `options` for one, and then Finish or Undo. */
export async function conclude(
  applying: Applying,
  plan: Plan,
  results: Results,
  options: WatchOptions | undefined,
): Promise<Ending> {
  const { execution, notes } = applying;
  const { environment } = execution;
  const isGood = (): boolean => !execution.isStopped && !hasErrors(execution.report.diagnostics);
  if (options && isGood()) await execution.attempt(() => watchRelease(applying, plan, options, results));

  const cause = options && causeForUndo(applying, options);
  // A request to stop that comes from here on is too late to change the outcome.
  const [wasGood, diagnostics] = [isGood(), environment.signal?.aborted ? [interrupted] : []];
  if (cause) {
    const undone = await undo(environment, notes, cause, { state: plan.priorState, variables: plan.variables });
    return {
      results: { outputs: undone.outputs, checks: plan.priorState.checks },
      diagnostics: [...diagnostics, ...undone.diagnostics],
      undone: undone.report,
    };
  }

  const completion = completionOf(applying, plan, results);
  const { batches } = completion;
  if (wasGood) notes.set("finish", completion);
  else notes.set("left", true);
  if (batches.length === 0) return { results, diagnostics };
  execution.emit({ kind: "stage", stage: "finish" });
  const problems = await finish(environment, notes, batches, options && wasGood ? undefined : 0);
  return { results, diagnostics: [...diagnostics, ...(options && wasGood ? asLeftovers(problems) : problems)] };
}
