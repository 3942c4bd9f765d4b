import { reachable } from "@/lib/collections/graphs";
import { remember } from "@/lib/collections/maps";
import { blockAddress } from "@/lib/config/addresses/address";
import { variableValue } from "@/lib/config/load/variables";
import { type Inputs, LazyEvaluator } from "@/lib/engine/walk/lazy-evaluator";
import { unlessInvalid } from "@/lib/hcl/diagnostic";
import type { Causes } from "@/lib/review/causes/cause";
import { findCauses } from "@/lib/review/causes/find-causes";
import type { Objects } from "@/lib/review/causes/objects";
import type { Pair } from "@/lib/review/causes/pairs";
import { membersOf } from "@/lib/review/causes/trace-body";
import type { ChangeSet } from "@/lib/review/change-set";
import { findProblems, hostlessDetectors } from "@/lib/review/findings/find-problems";
import type { Finding } from "@/lib/review/findings/finding";
import type { GraphNode } from "@/lib/review/graph/graph";
import type { DiagnosticView } from "@/lib/review/location";
import { type Review, reviewPlan } from "@/lib/review/review";
import type { Redactor } from "@/lib/secrets/redact";
import { recordKey } from "@/lib/state/state";
import { object, type Value } from "@/lib/values/value";
import { causesByReference } from "./causes";
import { type Declaration, isLocal } from "./declarations";
import { graphOf } from "./graph";
import { changeSetOf, type MaskedPlan, openChange, openValues } from "./masked-plan";
import { MAY_BE_PARTIAL } from "./notices";
import { reconciled } from "./reconcile";

export type Source = Omit<Inputs, "variables"> & Readonly<{ graph: readonly GraphNode[] }>;

export type ExternalPlan = Readonly<{ masked: MaskedPlan; source?: Source }>;

/** `earlier` is the last plan that was approved, which is taken to have been applied. */
type AnalysisInputs = Readonly<{ earlier?: ExternalPlan; redact: Redactor; root: string }>;

/** JSON has no sets, and a plan lacks the defaults that lie within a variable's type. */
function withVariables(source: Omit<Inputs, "variables">, given: ReadonlyMap<string, Value>): Inputs {
  const variables = Array.from(given, ([name, value]) => {
    const variable = source.configuration.root.variables.get(name);
    return [name, (variable && unlessInvalid(() => variableValue(variable, value, variable.span))) ?? value] as const;
  });
  return { ...source, variables: new Map(variables) };
}

/** The source tells which blocks were written, where the plan alone leaves that to a guess. */
function withWrittenArguments(plan: ChangeSet, { graph }: LazyEvaluator): ChangeSet {
  const changes = plan.changes.map((change) => {
    const node = graph.get(blockAddress(change.address));
    return node?.kind === "resource" ? { ...change, configured: membersOf(node.resource.body) } : change;
  });
  return { ...plan, changes };
}

function objectsOf({ changes, drift }: ChangeSet, [oldResults, results]: Pair<ReadonlyMap<string, Value>>): Objects {
  const [planned, outside] = [changes, drift].map((list) => new Map(list.map((change) => [recordKey(change), change])));
  const present = (value: Value | undefined): Value | undefined => (value?.kind === "null" ? undefined : value);
  const now = (key: string): Value | undefined => present(planned.get(key)?.after) ?? results.get(key);
  const stored = new Map<string, Value | undefined>();
  function beforeDrift(key: string): Value | undefined {
    const sides = [planned, outside].flatMap((list) => present(list.get(key)?.before) ?? []);
    return sides.length > 1 ? object(sides.flatMap((side) => ("entries" in side ? [...side.entries] : []))) : sides[0];
  }
  return {
    planned: now,
    stored: (key) => remember(stored, key, () => oldResults.get(key) ?? beforeDrift(key) ?? now(key)),
  };
}

/** Whether an argument takes its value from a local or a dynamic block, whose references a plan does not list. */
function isOpaque(declarations: ReadonlyMap<string, Declaration>, block: string, argument: string): boolean {
  const { arguments: written = [], repetition = [] } = declarations.get(block) ?? {};
  const references = written.find(([name]) => name === argument)?.[1];
  const passedOn = (id: string): string[] => {
    const { kind, arguments: inner = [] } = declarations.get(id) ?? {};
    return kind === "resource" || kind === "data" ? [] : inner.flatMap(([, all]) => all.map(({ to }) => to));
  };
  return (
    !references ||
    [
      ...reachable(
        [...references, ...repetition].map(({ to }) => to),
        passedOn,
      ),
    ].some(isLocal)
  );
}

/** Reviews an external plan. With its source, that goes as for one of our own; without, by its references. */
export async function analyseExternalPlan(
  { masked: given, source }: ExternalPlan,
  { earlier, redact, root }: AnalysisInputs,
): Promise<{ plan: ChangeSet; review: Review; findings: Finding[]; diagnostics: readonly DiagnosticView[] }> {
  const masked = earlier ? reconciled(given, earlier.masked, redact) : given;
  const last = earlier && reconciled(earlier.masked, given, redact);
  const bare = changeSetOf(masked);
  const results = [openValues(last?.results ?? []), openValues(masked.results)] as const;
  const [oldVariables, variables] = [openValues(last?.variables ?? []), openValues(masked.variables)];
  const objects = objectsOf(bare, results);
  const evaluator = source && new LazyEvaluator(withVariables(source, variables), objects.planned, masked.timestamp);
  const plan = evaluator ? withWrittenArguments(bare, evaluator) : bare;

  const declarations = new Map(masked.declarations.map((declaration) => [declaration.id, declaration]));
  const graph = source?.graph ?? graphOf(masked.declarations, plan);
  const needs = new Map(graph.map(({ id, needs }) => [id, needs]));
  const isDeclared = (block: string): boolean => declarations.has(block) || !!evaluator?.graph.has(block);
  const findings = await findProblems(
    {
      changes: plan.changes,
      outputs: plan.outputs,
      leftOut: masked.leftOut.map(openChange),
      source: evaluator,
      root,
      dependenciesOf: (block) =>
        isDeclared(block) ? [...reachable(needs.get(block) ?? [], (id) => needs.get(id) ?? [])] : undefined,
      hidesReferences: (block, argument) => !evaluator && isDeclared(block) && isOpaque(declarations, block, argument),
    },
    hostlessDetectors,
  );

  function inputAt(id: string): Pair<Value> | undefined {
    const [name, sides] = id.startsWith("var.") ? [id.slice("var.".length), [oldVariables, variables]] : [id, results];
    const [old, now] = sides.map((side) => side.get(name));
    return old && now && [old, now];
  }
  function traced(now: LazyEvaluator): Causes {
    // With no earlier source, today's stands in, so that changed variables are still found.
    const then = earlier && withVariables(earlier.source ?? now.inputs, oldVariables);
    const all = findCauses({ plan, now, objects, earlier: () => then, redact, root, applier: "Terraform" });
    const known = Object.entries(all).map(
      ([key, causes]) => [key, causes.filter(({ kind }) => kind !== "unknown")] as const,
    );
    return Object.fromEntries(known.filter(([, causes]) => causes.length > 0));
  }
  const causes = {
    ...causesByReference({ plan, declarations, blocks: [...needs.keys()], inputAt, redact }),
    ...(evaluator && traced(evaluator)),
  };
  const isWhole = evaluator && masked.leftOut.every(({ address }) => evaluator.isDisabled(address));
  const diagnostics = masked.diagnostics.filter(({ summary }) => !isWhole || summary !== MAY_BE_PARTIAL);
  return { plan, findings, diagnostics, review: reviewPlan(plan, graph, redact, causes) };
}
