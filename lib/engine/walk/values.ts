// What a variable, a local and an output are worth. A walk and a LazyEvaluator both ask here.
import { conform } from "@/lib/config/blocks/variable";
import type { NodeOf } from "@/lib/config/graph/nodes";
import { secretPartsOf } from "@/lib/config/graph/passed-on";
import { variableValue } from "@/lib/config/load/variables";
import type { Environment } from "@/lib/engine/environment";
import { fail } from "@/lib/hcl/diagnostic";
import { evaluate } from "@/lib/language/evaluate";
import type { Scope } from "@/lib/language/scope";
import { conceal, deepFlags, markAt, withDeclaredFlags } from "@/lib/values/flags";
import { unknown, type Value } from "@/lib/values/value";
import { bind, type ModuleInstance } from "./scope";

export type VariableSources = Pick<Environment, "configuration" | "conceals"> &
  Readonly<{
    /** The root module's. Without them, each is unknown. */
    variables?: ReadonlyMap<string, Value>;
    /** The scope in which a module's caller gives the argument, without `count` or `each`. */
    argumentScope(parent: ModuleInstance, node: NodeOf<"variable">): Scope;
  }>;

function givenValue(node: NodeOf<"variable">, { parent, binding }: ModuleInstance, sources: VariableSources): Value {
  const { variable, argument, span } = node;
  if (!parent) {
    const value = sources.variables
      ? (sources.variables.get(variable.name) ?? variable.default)
      : unknown(variable.type);
    if (!value) fail(span, "No value for required variable", `"${variable.name}" has no default. Give it a value.`);
    return withDeclaredFlags(value, variable);
  }
  const value = argument && evaluate(argument, bind(sources.argumentScope(parent, node), binding));
  if (value && !variable.ephemeral && deepFlags(value).ephemeral) {
    const detail = `The module's var.${variable.name} needs ephemeral = true for this.`;
    fail(argument.span, "Ephemeral value not allowed", detail);
  }
  return variableValue(variable, value, argument?.span ?? span);
}

export function valueOfVariable(node: NodeOf<"variable">, instance: ModuleInstance, sources: VariableSources): Value {
  const { configuration, conceals } = sources;
  const passedOn = conceals ? secretPartsOf(configuration, instance.module.directory, node.variable.name) : [];
  return markAt(givenValue(node, instance, sources), passedOn, conceal);
}

export const valueOfLocal = ({ local }: NodeOf<"local">, scope: Scope): Value => evaluate(local.value, scope);

export function valueOfOutput({ output, span }: NodeOf<"output">, instance: ModuleInstance, scope: Scope): Value {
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
  return withDeclaredFlags(value, output);
}
