import { conform } from "@/lib/config/blocks/variable";
import type { NodeOf } from "@/lib/config/graph/nodes";
import { secretPartsOf } from "@/lib/config/graph/passed-on";
import { variableValue } from "@/lib/config/load/variables";
import { fail } from "@/lib/hcl/diagnostic";
import { evaluate } from "@/lib/language/evaluate";
import { conceal, deepFlags, markAt, withDeclaredFlags, withFlags } from "@/lib/values/flags";
import { unknown, type Value } from "@/lib/values/value";
import { bind, type ModuleInstance, scopeOf } from "./scope";
import type { Walk } from "./walk";

function givenValue(walk: Walk, node: NodeOf<"variable">, { parent, binding }: ModuleInstance): Value {
  const { variable, argument, span } = node;
  if (!parent) {
    const value = walk.purpose.variables
      ? (walk.purpose.variables.get(variable.name) ?? variable.default)
      : unknown(variable.type);
    if (!value) fail(span, "No value for required variable", `"${variable.name}" has no default. Give it a value.`);
    return withDeclaredFlags(value, variable);
  }
  const value = argument && evaluate(argument, bind(scopeOf(parent, node.argumentReferences), binding));
  if (value && !variable.ephemeral && deepFlags(value).ephemeral) {
    fail(
      argument.span,
      "Ephemeral value not allowed",
      `The module's var.${variable.name} needs ephemeral = true for this.`,
    );
  }
  return variableValue(variable, value, argument?.span ?? span);
}

export function evaluateVariable(walk: Walk, node: NodeOf<"variable">, instance: ModuleInstance): void {
  const { variable, name } = node;
  const { environment, secrets } = walk.session;
  const passedOn = environment.conceals
    ? secretPartsOf(environment.configuration, instance.module.directory, variable.name)
    : [];
  const value = markAt(givenValue(walk, node, instance), passedOn, conceal);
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

export function evaluateLocal({ session }: Walk, node: NodeOf<"local">, instance: ModuleInstance): void {
  const value = evaluate(node.local.value, scopeOf(instance, node.references));
  session.secrets.note(value);
  instance.values.set(node.name, value);
}

export function evaluateOutput(walk: Walk, node: NodeOf<"output">, instance: ModuleInstance): void {
  const { output, name, span } = node;
  const scope = scopeOf(instance, node.references);
  const blame = { summary: "Module output value precondition failed", severity: walk.purpose.failedCondition };
  walk.conditions.check(node, instance.prefix + name, output.preconditions, scope, blame);

  const written = evaluate(output.value, scope);
  const misfit = { span: output.value.span, summary: "Invalid output value", subject: "The value" };
  const value = output.constraint ? conform(written, output.constraint, misfit) : written;
  const { sensitive, ephemeral } = deepFlags(value);
  if (output.ephemeral && !instance.parent) {
    fail(
      span,
      "Ephemeral output not allowed",
      "The root module's outputs are kept in state, so they cannot be ephemeral.",
    );
  }
  if (ephemeral && !output.ephemeral) {
    fail(output.value.span, "Ephemeral value not allowed", "Only an output with ephemeral = true can hold this value.");
  }
  if (sensitive && !output.sensitive && !instance.parent) {
    const detail = "Add sensitive = true to this output, or wrap what is safe to show in nonsensitive().";
    fail(span, "Output refers to sensitive values", detail);
  }
  instance.values.set(name, withDeclaredFlags(value, output));
}

export function evaluateCheck(walk: Walk, node: NodeOf<"check">, instance: ModuleInstance): void {
  const { phase } = instance.base;
  const { assertions } = node.check;
  const blame = {
    summary: "Check block assertion failed",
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
    walk.session.report.warn(assertions[index].condition.span, "Check block assertion known after apply", detail);
  }
}
