// A walk's visit to a variable, a local, an output or a check: the value, and the conditions that go with it.
import type { NodeOf } from "@/lib/config/graph/nodes";
import type { Execution } from "@/lib/engine/execution";
import { withFlags } from "@/lib/values/flags";
import { unknown } from "@/lib/values/value";
import type { Conditions } from "./conditions";
import type { Purpose } from "./purpose";
import { type ModuleInstance, scopeOf } from "./scope";
import { valueOfLocal, valueOfOutput, valueOfVariable } from "./values";

/** The parts of a walk that these visits use. */
type Walk = Readonly<{ execution: Execution; purpose: Purpose; conditions: Conditions }>;

export function evaluateVariable(walk: Walk, node: NodeOf<"variable">, instance: ModuleInstance): void {
  const { variable, name } = node;
  const { environment, secrets } = walk.execution;
  const value = valueOfVariable(node, instance, {
    configuration: environment.configuration,
    conceals: environment.conceals,
    variables: walk.purpose.variables,
    argumentScope: (parent) => scopeOf(parent, node.argumentReferences),
  });
  if (instance.parent) secrets.note(value);
  else secrets.noteVariable(value);
  instance.values.set(name, value);
  if (variable.validations.length > 0) {
    const given = instance.parent ? node.argument?.span : walk.purpose.variableSpans?.get(variable.name);
    const blame = { summary: "Invalid value for variable", severity: "error", span: given ?? node.span } as const;
    walk.conditions.check(
      node,
      instance.prefix + name,
      variable.validations,
      scopeOf(instance, node.references),
      blame,
    );
  }
  // A module must be valid whatever it is given.
  if (instance.base.phase === "validate") instance.values.set(name, withFlags(unknown(variable.type), variable));
}

export function evaluateLocal({ execution }: Walk, node: NodeOf<"local">, instance: ModuleInstance): void {
  const value = valueOfLocal(node, scopeOf(instance, node.references));
  execution.secrets.note(value);
  instance.values.set(node.name, value);
}

export function evaluateOutput(walk: Walk, node: NodeOf<"output">, instance: ModuleInstance): void {
  const { output, name } = node;
  const scope = scopeOf(instance, node.references);
  const blame = { summary: "Module output value precondition failed", severity: walk.purpose.failedCondition };
  walk.conditions.check(node, instance.prefix + name, output.preconditions, scope, blame);
  instance.values.set(name, valueOfOutput(node, instance, scope));
}

export function evaluateCheck(walk: Walk, node: NodeOf<"check">, instance: ModuleInstance): void {
  const { phase } = instance.base;
  const { assertions } = node.check;
  const blame = {
    summary: "Check block assertion failed",
    code: "check-assertion",
    severity: phase === "validate" ? "none" : "warning",
  } as const;
  const outcomes = walk.conditions.check(
    node,
    instance.prefix + node.name,
    assertions,
    scopeOf(instance, node.references),
    blame,
  );
  for (const [index, { status }] of outcomes.entries()) {
    if (status !== "unknown" || phase !== "plan") continue;
    const detail = "This condition is checked once the plan has been applied.";
    walk.execution.report.warn(
      assertions[index].condition.span,
      "Check block assertion known after apply",
      detail,
      blame.code,
    );
  }
}
