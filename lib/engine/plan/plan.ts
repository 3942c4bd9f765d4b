import { reachable } from "@/lib/collections/graphs";
import {
  blockAddress,
  compareAddresses,
  formatAddress,
  formatModule,
  type InstanceAddress,
  parseAddress,
} from "@/lib/config/addresses/address";
import { providerBlockAddress } from "@/lib/config/addresses/provider-source";
import { needsOf, referenceGraph } from "@/lib/config/graph/graph";
import type { GraphNode } from "@/lib/config/graph/nodes";
import { applyOrder } from "@/lib/engine/apply/order";
import { useOrder } from "@/lib/engine/apply/use-order";
import type { Environment } from "@/lib/engine/environment";
import { Execution, skipped } from "@/lib/engine/execution";
import { storedValue } from "@/lib/engine/inspect";
import { forgetTakenOver, noteFollows, offersIn } from "@/lib/engine/links/follows";
import type { Plan, PlanOptions } from "@/lib/engine/types";
import { validateIn } from "@/lib/engine/validate";
import { createdFirst } from "@/lib/engine/walk/dependencies";
import { closeEphemerals } from "@/lib/engine/walk/open-ephemerals";
import { outputChanges } from "@/lib/engine/walk/outputs";
import type { Instance } from "@/lib/engine/walk/purpose";
import { Walk } from "@/lib/engine/walk/walk";
import type { Workings } from "@/lib/engine/walk/workings";
import { type Diagnostic, fail, hasErrors } from "@/lib/hcl/diagnostic";
import type { Span } from "@/lib/hcl/source";
import { encodeRecord } from "@/lib/state/encoding";
import type { State, StateRecord } from "@/lib/state/state";
import { sameValue } from "@/lib/values/compare";
import { compareStrings } from "@/lib/values/text";
import type { Value } from "@/lib/values/value";
import { surveyState } from "./as-recorded";
import type { ResourceChange } from "./changes";
import { planData } from "./data";
import { doomedRecords, isSelected, planDestroy, planUnclaimed, unclaimedRecords } from "./deletes";
import { applyMovesAfter } from "./given-moves";
import { evaluateImport, type ImportRequest, quoteTarget } from "./imports";
import { applyMoves, checkMoves, checkSourcesAreGone, moveStatements } from "./moves";
import type { Planning } from "./planning";
import { PriorState } from "./prior";
import { Progress } from "./progress";
import { Readings } from "./readings";
import { relevantAttributes } from "./relevance";
import { checkRemovals, removalsOf } from "./removals";
import { planResource } from "./resource";
import { select } from "./targeting";

type PlanInput = Readonly<{
  state: State;
  variables: ReadonlyMap<string, Value>;
  /** Where each variable got its value, for pointing at when that fails a validation. */
  variableSpans?: ReadonlyMap<string, Span>;
  options: PlanOptions;
  /** Imports besides those of `import` blocks. Unlike those, they are made in a refresh-only plan too. */
  imports?: readonly ImportRequest[];
  /** Moves to make before those of `moved` blocks: the new address of a record, by its key. */
  moves?: ReadonlyMap<string, InstanceAddress>;
  /** Takes what the plan works out. */
  workings?: Workings;
}>;

type Prepared = PlanInput & Pick<Planning, "recorded">;

const timestamp = (): string => new Date().toISOString().replace(/\.\d+/, "");

function addImport({ imports }: Planning, request: ImportRequest): void {
  const key = formatAddress(request.address);
  if (imports.has(key))
    fail(request.span, `Duplicate import configuration for "${quoteTarget(request)}"`, "Import each instance once.");
  imports.set(key, request);
}

function visitInstance(planning: Planning, instance: Instance): Promise<Value> {
  const { key, node, address } = instance;
  planning.visited.add(key);
  if (planning.selection.hasInstance(node, address))
    return (address.mode === "data" ? planData : planResource)(planning, instance);
  planning.progress.note(instance, "no-op");
  return storedValue(planning.walk.execution, planning.prior.records, instance);
}

/** Of each instance, and of each module instance that holds one. */
const addressesIn = (records: State["records"]): Set<string> =>
  new Set(
    [...records.values()].flatMap(({ address }) => [
      formatAddress(address),
      ...address.module.map((_, depth) => formatModule(address.module.slice(0, depth + 1))),
    ]),
  );

function startPlanning(
  execution: Execution,
  { state, variables, variableSpans, options, imports = [], moves = new Map(), recorded, workings }: Prepared,
  { follows, readings }: Pick<Planning, "follows" | "readings"> = { follows: new Map(), readings: new Readings() },
): Planning {
  const { environment, report } = execution;
  const graph = referenceGraph(environment.configuration);
  const { mode } = options;
  if (mode !== "normal" && options.replaces.length > 0) {
    fail(
      undefined,
      "Unsupported plan mode",
      "-replace works only in a normal plan, not with -destroy or -refresh-only.",
    );
  }
  const selection = select(graph, options);
  const statements = options.keepsToState ? [] : moveStatements(environment.configuration);
  checkMoves(statements, report);
  checkRemovals(removalsOf(environment.configuration), graph, report);
  report.throwErrors();
  const { records, previous } = applyMovesAfter(moves, state.records, (moved) =>
    applyMoves(moved, statements, graph, report),
  );

  let addresses: ReadonlySet<string> | undefined;
  const planning: Planning = {
    options,
    selection,
    follows,
    readings,
    prior: new PriorState(execution, records, previous, options.refresh, readings),
    changes: new Map(),
    visited: new Set(),
    configs: new Map(),
    recorded,
    imports: new Map(),
    replaces: new Set(
      options.replaces.map((text) => formatAddress(parseAddress(text, `Invalid force-replace address "${text}"`))),
    ),
    createdFirst: createdFirst(graph, options),
    progress: new Progress(records, graph),
    walk: new Walk(execution, {
      phase: "plan",
      planTime: timestamp(),
      variables,
      variableSpans,
      failedCondition: ({ normal: "error", "refresh-only": "warning", destroy: "none" } as const)[mode],
      opensEphemerals: true,
      workings,
      allowsUnknownInstances: mode !== "normal",
      allowsConcealedKey: environment.conceals
        ? (address) => (addresses ??= addressesIn(records)).has(address)
        : undefined,
      visitInstance: (instance) => visitInstance(planning, instance),
      visitImport(node, module) {
        if (mode === "normal") for (const request of evaluateImport(node, module)) addImport(planning, request);
      },
    }),
  };

  for (const request of imports) {
    const key = formatAddress(request.address);
    if (records.has(key))
      fail(undefined, "Resource already managed by Terraform", `State has ${key}. Remove it from state first.`);
    addImport(planning, request);
  }
  return planning;
}

/** Options and blocks that turn out to name nothing, or not enough. */
function checkRequests({ walk, imports, visited, replaces, selection, prior, options }: Planning): void {
  const { report, environment } = walk.execution;
  for (const [key, request] of imports) {
    const { span, address } = request;
    if (visited.has(key) || !selection.names(address)) continue;
    const place = walk.graph.has(blockAddress(address)) ? undefined : span;
    report.error(
      place,
      "Configuration for import target does not exist",
      `Add a resource block that declares ${quoteTarget(request)}.`,
    );
  }
  for (const key of [...replaces].filter((key) => !visited.has(key))) {
    const detail = `The plan has no instance ${key}. One with count or for_each needs its key.`;
    report.warn(undefined, "Incompletely-matched force-replace resource instance", detail);
  }
  if (options.mode !== "destroy") checkSourcesAreGone(moveStatements(environment.configuration), walk, visited);
  if (selection.isWhole || options.keepsToState) return;
  const leftOut = [...prior.previous].flatMap(([key, from]): InstanceAddress[] =>
    [from, prior.records.get(key)?.address ?? from].filter((address) => !selection.names(address)),
  );
  if (leftOut.length > 0) {
    const detail = `A move needs both of its ends in the plan. Take in ${leftOut.slice(0, 10).map(formatAddress).join(", ")} too.`;
    report.error(undefined, "Moved resource instances excluded by targeting", detail);
  }
  report.warn(
    undefined,
    "Resource targeting is in effect",
    "This plan leaves out part of the configuration. Plan all of it afterwards.",
  );
}

/** Walks the configuration, then sees to the records that it does not claim. Gives the nodes that an apply needs. */
async function planChanges(planning: Planning): Promise<GraphNode[]> {
  const { walk, selection, options, prior } = planning;
  const all = [...walk.graph.values()];
  const isDestroy = options.mode === "destroy";
  const doomed = isDestroy ? doomedRecords(planning) : [];
  const wanted = all.filter(
    (node) =>
      node.kind !== "provider" &&
      selection.hasNode(node) &&
      !(isDestroy && (node.kind === "check" || prior.records.size === 0)),
  );
  const stranded = [...prior.records.values()].filter((record) => isSelected(planning, record));
  const providers = new Set(
    Array.from(new Set([...stranded, ...doomed].map(({ provider }) => provider)), providerBlockAddress),
  );
  const included = reachable([...wanted, ...all.filter(({ address }) => providers.has(address))], needsOf);
  if (!(await walk.run((node) => included.has(node)))) throw skipped();
  checkRequests(planning);
  if (!options.keepsToState) await planUnclaimed(planning, unclaimedRecords(planning));
  if (isDestroy) await planDestroy(planning, doomedRecords(planning));
  return options.mode === "normal" ? all.filter((node) => included.has(node)) : [];
}

const acts = ({ action }: Pick<ResourceChange, "action">): boolean => action !== "no-op";

const inAddressOrder = (changes: Iterable<ResourceChange>): ResourceChange[] =>
  [...changes].sort(
    (a, b) => compareAddresses(a.address, b.address) || compareStrings(a.deposed ?? "", b.deposed ?? ""),
  );

const exported = (record?: StateRecord): unknown => record && encodeRecord({ ...record, concealedPaths: undefined });

/** A state file does not say what is concealed, so a change to that alone gives no new serial. */
const isRevised = (stored?: StateRecord, record?: StateRecord): boolean =>
  stored !== record && exported(stored) !== exported(record);

async function keptToState({ environment, report }: Execution, input: PlanInput): Promise<Prepared> {
  const { state, variables, options } = input;
  const purpose = { variables, planTime: timestamp() };
  const { scope, recorded, warnings } = await surveyState(environment, state, purpose, [
    ...options.replaces,
    ...(options.restores ?? []),
  ]);
  report.add(warnings);
  return { ...input, options: { ...options, scope }, recorded };
}

async function makePlan(execution: Execution, asked: PlanInput): Promise<Plan> {
  if (!(await validateIn(execution))) throw skipped();
  const input = asked.options.keepsToState ? await keptToState(execution, asked) : asked;
  const { state, variables, options } = input;
  let planning = startPlanning(execution, input);
  let nodes = await planChanges(planning);
  while (await noteFollows(planning)) {
    planning = startPlanning(execution, input, planning);
    nodes = await planChanges(planning);
  }
  const { walk, prior, selection } = planning;
  const { graph } = walk;
  const { records } = prior;
  forgetTakenOver(planning);
  const { changes, order } = applyOrder({
    graph,
    nodes,
    records,
    changes: inAddressOrder(planning.changes.values()),
    byUse: useOrder(graph, offersIn(planning)),
    claimsOf: ({ provider, address }, side) =>
      walk.connections.get(provider)?.provider.claims?.(address.type, side) ?? [],
  });

  const isDestroy = options.mode === "destroy";
  const dropped = [...state.outputs.keys()].filter(
    (name) => selection.isWhole && (isDestroy || !walk.root.module.outputs.has(name)),
  );
  const outputs = outputChanges(isDestroy ? undefined : walk, state.outputs, dropped);
  // Any other plan shows a move among its changes.
  const isRefresh = options.mode === "refresh-only";
  const drift = inAddressOrder(prior.drift.filter((change) => isRefresh || acts(change)));
  const keys = new Set([...state.records.keys(), ...records.keys()]);
  return {
    options,
    variables,
    ephemeralVariables: [...walk.root.module.variables.values()].flatMap(({ name, ephemeral, default: fallback }) =>
      ephemeral && !(fallback && sameValue(fallback, variables.get(name) ?? fallback)) ? name : [],
    ),
    priorState: { ...state, records },
    revisedKeys: [...keys].filter((key) => isRevised(state.records.get(key), records.get(key))),
    changes,
    drift,
    relevantAttributes: drift.length > 0 ? relevantAttributes(graph, changes, outputs) : [],
    outputs,
    checks: walk.conditions.results(graph.values()),
    order,
    applyable:
      [...changes, ...outputs, ...(isRefresh ? drift : [])].some(acts) ||
      (!isRefresh && prior.previous.size > 0) ||
      [...planning.imports.keys()].some((key) => records.has(key) && !state.records.has(key)),
    timestamp: walk.purpose.planTime,
  };
}

/** Validates, refreshes and plans. There is a plan unless the diagnostics hold an error. */
export async function plan(
  environment: Environment,
  input: PlanInput,
): Promise<{ plan?: Plan; diagnostics: Diagnostic[] }> {
  const execution = new Execution(environment);
  let made: Plan | undefined;
  await execution.attempt(async () => (made = await makePlan(execution, input)));
  await closeEphemerals(environment.providers);
  const diagnostics = execution.diagnostics();
  return { plan: hasErrors(diagnostics) ? undefined : made, diagnostics };
}
