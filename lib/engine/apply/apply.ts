import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { groupBy } from "@/lib/collections/maps";
import { referenceGraph } from "@/lib/config/graph/graph";
import { providerNode } from "@/lib/config/graph/nodes";
import type { Environment } from "@/lib/engine/environment";
import { Execution } from "@/lib/engine/execution";
import { walkState } from "@/lib/engine/inspect";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import { select } from "@/lib/engine/plan/targeting";
import type { Change } from "@/lib/engine/provider";
import { Ledger } from "@/lib/engine/recovery/ledger";
import { activeChanges, keepOldConnections, noteRelease, planRetirements } from "@/lib/engine/release/begin";
import { conclude, type Ending, type Results } from "@/lib/engine/release/conclude";
import { ReleaseNotes } from "@/lib/engine/release/notes";
import { withoutUndo } from "@/lib/engine/release/retirement";
import type { UndoReport } from "@/lib/engine/release/undo-report";
import type { WatchOptions } from "@/lib/engine/release/watch";
import type { Journal, Plan } from "@/lib/engine/types";
import { createdFirst } from "@/lib/engine/walk/dependencies";
import { closeEphemerals } from "@/lib/engine/walk/open-ephemerals";
import { outputValue, withOutputs } from "@/lib/engine/walk/outputs";
import { runSchedule } from "@/lib/engine/walk/schedule";
import { Walk } from "@/lib/engine/walk/walk";
import { type Diagnostic, fail } from "@/lib/hcl/diagnostic";
import { isSameRecord } from "@/lib/state/encoding";
import { recordKey, type State } from "@/lib/state/state";
import { isKnown, sameValue } from "@/lib/values/compare";
import { withoutFlags } from "@/lib/values/flags";
import type { Applying, Changing } from "./applying";
import { applyDelete } from "./delete";
import { deletedLast, deleteStage } from "./order";
import { prepareContext } from "./prepare-context";
import { applyInstance, failDeparture } from "./resource";
import { inTurns } from "./turns";

type ApplyInput = Readonly<{
  plan: Plan;
  journal: Journal;
  runId?: string;
  /** What `settle` left open. The result's `openEntries` include them. */
  openEntries?: readonly string[];
  /** Sees each create or update as re-planned, and may throw a DiagnosticError to stop it. */
  beforeStep?(change: ResourceChange): Promise<void>;
  /** Sees each again with the object that came of it, and may throw a DiagnosticError to fail the apply. */
  afterStep?(change: ResourceChange): void;
  /** Sees each change whose old object has stopped but is still there, and may throw a DiagnosticError to fail the apply. */
  afterSetAside?(change: ResourceChange): Promise<void>;
  /** Without it nothing is watched, and a failure is not undone. */
  watch?: WatchOptions;
}>;

/** `undone` is there after an undo. */
export type Applied = Readonly<{ state: State; openEntries: string[]; diagnostics: Diagnostic[]; undone?: UndoReport }>;

function providerChanges(change: ResourceChange, last: ReadonlySet<string>): Change[] {
  const { address, action, before, after } = change;
  const [{ type }, key] = [address, recordKey(change)];
  const [prior, planned] = [{ value: withoutFlags(before) }, { value: withoutFlags(after) }];
  if (action === "update") return [{ type, key, prior, planned }];
  const created = { type, key, planned, replaces: action === "create" ? undefined : prior };
  const deleted = { type, key, prior, isLast: last.has(key) };
  return action
    .split("-")
    .flatMap((part): Change | [] => (part === "create" ? created : part === "delete" ? deleted : []));
}

/** Configures the providers against the state as it is before any step, and lets each get ready. */
async function prepare(execution: Execution, plan: Plan): Promise<Walk> {
  for (const name of plan.ephemeralVariables.filter((name) => !plan.variables.has(name))) {
    fail(undefined, "No value for required variable", `A plan does not keep ephemeral values. Give "${name}" again.`);
  }
  const byProvider = groupBy(
    plan.changes.filter(({ action }) => action !== "no-op"),
    ({ provider }) => provider,
  );
  const purpose = { variables: plan.variables, planTime: plan.timestamp };
  const before = await walkState(execution, plan.priorState, purpose, (graph) =>
    [...new Set(activeChanges(plan).map(({ provider }) => provider))].flatMap(
      (address) => providerNode(graph, address) ?? [],
    ),
  );
  const last = deletedLast(plan.order);
  const split = (changes: Plan["changes"]): Change[] => changes.flatMap((change) => providerChanges(change, last));
  await execution.each([...byProvider], async ([address, changes]) => {
    const connection = await before.connection(address);
    const { provider, config } = connection;
    if (!provider.prepare || !isKnown(config)) return;
    const site = { values: changes.flatMap((change) => [change.before, change.after]) };
    await execution.call(site, async (base) => {
      const context = prepareContext(execution, before.graph, plan, connection, base);
      await provider.prepare?.(split(changes), context, split(plan.changes));
    });
  });
  return before;
}

async function runStages(applying: Applying, plan: Plan): Promise<void> {
  const { execution, walk, ledger, done } = applying;
  // The refreshed state is written first, so that the journal alone leads from the stored state to the true one.
  for (const key of plan.revisedKeys) {
    const record = plan.priorState.records.get(key);
    if (record) ledger.put(record);
    else ledger.remove(key);
  }
  for (const change of plan.changes.filter(({ importId }) => importId !== undefined)) {
    const step = { key: recordKey(change), action: "import" } as const;
    await execution.perform(
      step,
      change.importId,
      async () => undefined,
      () => change.importId,
    );
  }

  const stages = new Map(plan.order.map((stage) => [stage.name, stage]));

  const succeeded = await runSchedule(execution, {
    items: plan.order,
    needs: ({ after }) => after.map((name) => stages.get(name)!),
    run: (stage) =>
      stage.deletes
        ? execution.each(stage.deletes, (key) => applyDelete(applying, key))
        : walk.visit(walk.graph.get(stage.name)!),
    // The two halves of a replacement wait for each other by block, but fail by instance.
    survives: ({ name }, failed) => failed.name === deleteStage(name, false) || name === deleteStage(failed.name, true),
  });
  if (!succeeded) return;
  const missed = plan.changes.find(
    (change) => !["delete", "forget"].includes(change.action) && !done.has(recordKey(change)),
  );
  if (missed) failDeparture(recordKey(missed), "the configuration no longer has it");
  if (plan.options.mode !== "destroy") return;
  // Data sources go last, as a provider's configuration may have needed them.
  const { names } = select(walk.graph, plan.options);
  for (const [key, { address }] of [...ledger.records])
    if (address.mode === "data" && names(address)) ledger.remove(key);
}

const sameEntries = <Item>(
  a: ReadonlyMap<string, Item>,
  b: ReadonlyMap<string, Item>,
  same: (a: Item, b: Item) => boolean,
): boolean => a.size === b.size && [...a].every(([key, item]) => b.has(key) && same(item, b.get(key)!));

function resultsOf({ walk }: Applying, { priorState, options, outputs, checks }: Plan): Results {
  // As in Terraform, an output that the plan knew is stored even if the apply did not get as far.
  const updates = outputs.map(({ name, after }) => [name, outputValue(walk, name) ?? after] as const);
  return {
    outputs: withOutputs(priorState.outputs, updates),
    checks: options.mode === "normal" ? walk.conditions.results(walk.graph.values()) : checks,
  };
}

function resultingState({ records }: Ledger, plan: Plan, { outputs, checks }: Results, isUndone: boolean): State {
  const prior = plan.priorState;
  const isUnchanged =
    plan.revisedKeys.length === 0 &&
    sameEntries(records, prior.records, isUndone ? isSameRecord : Object.is) &&
    sameEntries(outputs, prior.outputs, (a, b) => sameValue(a, b) && !a.sensitive === !b.sensitive) &&
    isDeepStrictEqual(checks, prior.checks ?? checks);
  return isUnchanged ? prior : { lineage: prior.lineage, serial: prior.serial + 1, records, outputs, checks };
}

/** The Prepare stage. If it throws, nothing that serves has been touched. */
async function begin(
  changing: Changing,
  { plan, runId = randomUUID(), beforeStep, afterStep, afterSetAside, watch }: ApplyInput,
): Promise<Applying> {
  const { execution, ledger } = changing;
  execution.emit({ kind: "stage", stage: "prepare" });
  const graph = referenceGraph(execution.environment.configuration);
  const selection = select(graph, plan.options);
  const before = await prepare(execution, plan);
  const retirements = await planRetirements(plan, before);
  const applying: Applying = {
    ...changing,
    before,
    changes: new Map(plan.changes.map((change) => [recordKey(change), change])),
    createdFirst: createdFirst(graph, plan.options),
    runId,
    beforeStep,
    afterStep,
    afterSetAside,
    done: new Set(),
    notes: new ReleaseNotes(ledger),
    retirements: watch ? retirements : withoutUndo(retirements),
    retired: new Set(),
    walk: new Walk(execution, {
      phase: "apply",
      planTime: plan.timestamp,
      variables: plan.variables,
      failedCondition: "error",
      opensEphemerals: true,
      visitInstance: inTurns(plan.order, (instance) =>
        applyInstance(applying, instance, selection.hasInstance(instance.node, instance.address)),
      ),
    }),
  };
  if (watch) await noteRelease(applying, plan, watch);
  await keepOldConnections(applying, plan);
  return applying;
}

/** Does what the plan says and nothing else. The state is the true one, whether or not that succeeded. */
export async function apply(environment: Environment, input: ApplyInput): Promise<Applied> {
  const { plan, journal, openEntries = [], watch } = input;
  const execution = new Execution(environment);
  const earlier = Ledger.replaying(new Map(), openEntries);
  const ledger = new Ledger(plan.priorState.records, journal, () => execution.halt());
  let ending: Ending | undefined;
  await execution.attempt(async () => {
    const applying = await begin(
      { execution, ledger, earlier: [...earlier.intents.values()], deposed: new Map() },
      input,
    );
    execution.emit({ kind: "stage", stage: "change" });
    await execution.attempt(() => runStages(applying, plan));
    await execution.attempt(() => ledger.commit());
    ending = await conclude(applying, plan, resultsOf(applying, plan), watch);
  });
  await execution.attempt(() => ledger.commit());
  await closeEphemerals(environment.providers);
  if (!select(referenceGraph(environment.configuration), plan.options).isWhole) {
    execution.report.warn(
      undefined,
      "Applied changes may be incomplete",
      "The plan left out part of the configuration. Plan all of it next.",
    );
  }
  return {
    state: resultingState(ledger, plan, ending?.results ?? plan.priorState, !!ending?.undone),
    openEntries: [...earlier.openEntries(), ...ledger.openEntries()],
    diagnostics: ending ? [...execution.report.diagnostics, ...ending.diagnostics] : execution.diagnostics(),
    undone: ending?.undone,
  };
}
