import type { CallSite, Connection, Execution } from "@/lib/engine/execution";
import type { Problem } from "@/lib/engine/provider";
import { type AttributeSchema, type BlockSchema, innerSchema, isReadOnly, own } from "@/lib/engine/schema/schema";
import { DiagnosticError, hasErrors } from "@/lib/hcl/diagnostic";
import type { Scope } from "@/lib/language/scope";
import { deepFlags, withoutFlags } from "@/lib/values/flags";
import { children } from "@/lib/values/parts";
import type { Path, Value } from "@/lib/values/value";
import { decodeBody } from "./decode";
import { withLegacyAttributes } from "./legacy";
import type { Instance } from "./purpose";
import { bind } from "./scope";
import type { Walk } from "./walk";

export const siteOf = ({ key, node, schema }: Instance, ...values: Value[]): CallSite => ({
  key,
  block: node.resource,
  schema,
  values,
});

export const withSelf = (scope: Scope, self: Value): Scope => bind(scope, ["self", self]);

const BUILTIN = "terraform.io/builtin/terraform";

/** Terraform leaves these two checks to each provider, and they word them in three ways. */
function wording(source: string, name: string): Readonly<{ readOnly: string; required: string }> {
  const required = "Missing required argument";
  if (source === BUILTIN) return { readOnly: `"${name}" attribute is read-only`, required };
  if (source === "kreuzwerker/docker") {
    return { readOnly: name === "id" ? "Invalid or unknown key" : "Value for unconfigurable attribute", required };
  }
  return {
    readOnly: "Invalid Configuration for Read-Only Attribute",
    required: "Missing Configuration for Required Attribute",
  };
}

/** What the schema has against a value that is no nested block. */
function attributeProblem(
  name: string,
  attribute: AttributeSchema | undefined,
  value: Value,
  { source, provider }: Connection,
): Problem | undefined {
  const error = (summary: string, detail: string, code?: Problem["code"]): Problem => ({
    severity: "error",
    code,
    summary,
    detail,
  });
  if (value.kind === "null")
    return provider.isPlugin ? undefined : error(wording(source, name).required, `"${name}" cannot be null.`);
  if (deepFlags(value).ephemeral)
    return error("Invalid use of ephemeral value", `"${name}" is kept in state, so it cannot take an ephemeral value.`);
  if (attribute && isReadOnly(attribute) && !provider.isPlugin) {
    const detail = `The provider sets "${name}". Remove it from this block.`;
    return error(wording(source, name).readOnly, detail, "read-only-attribute");
  }
  if (attribute?.deprecated)
    return { severity: "warning", summary: "Argument is deprecated", detail: attribute.deprecated };
}

export function schemaProblems(schema: BlockSchema, config: Value, connection: Connection, parent: Path): Problem[] {
  const problems: Problem[] = [];
  if (config.kind !== "object") return problems;
  function check(value: Value, name: string, attribute: AttributeSchema | undefined): void {
    const nested = innerSchema(schema, name);
    if (nested && !(attribute && value.ephemeral)) {
      const blocks = nested.nesting === "single" ? [value] : children(value);
      blocks.forEach((block, at) => problems.push(...schemaProblems(nested, block, connection, [...parent, name, at])));
    } else {
      const problem = attributeProblem(name, attribute, value, connection);
      if (problem) problems.push({ ...problem, path: [...parent, name] });
    }
  }
  config.entries.forEach((value, name) => {
    const attribute = own(schema.attributes, name);
    if (!attribute?.writeOnly && (value.kind !== "null" || attribute?.required)) check(value, name, attribute);
  });
  return problems;
}

/** The instance's arguments, checked by the schema and by the provider. A mistake in an expression is thrown at once. */
export function evaluateConfig(execution: Execution, instance: Instance): Promise<Value> {
  const { node, address, schema, scope, connection } = instance;
  const config = decodeBody(node.resource.body, schema, scope);
  const site = siteOf(instance, config);
  const bySchema = schemaProblems(schema, config, connection, []);
  return execution
    .call(site, () => connection.provider.validate(address.mode, address.type, withoutFlags(config)))
    .then((byProvider) => {
      if (bySchema.length + byProvider.length > 0)
        reportProblems(execution, instance, site, bySchema.concat(byProvider));
      return config;
    });
}

function reportProblems(execution: Execution, instance: Instance, site: CallSite, problems: readonly Problem[]): void {
  const diagnostics = problems.map((problem) => {
    const placed = execution.place(problem, site);
    // A warning is about the block, and is given once for all instances. Terraform gives its own provider's errors no place.
    if (problem.severity === "warning") return { ...placed, address: undefined };
    return problem.code === "read-only-attribute" && instance.connection.source === BUILTIN
      ? { ...placed, span: undefined, detail: `${instance.key}: ${placed.detail}` }
      : placed;
  });
  if (hasErrors(diagnostics)) throw new DiagnosticError(diagnostics);
  execution.report.add(diagnostics);
}

export function checkPreconditions({ conditions, purpose }: Walk, { node, key, scope }: Instance): void {
  if (node.resource.preconditions.length === 0) return;
  const blame = { summary: "Resource precondition failed", severity: purpose.failedCondition };
  conditions.check(node, key, node.resource.preconditions, scope, blame);
}

export function checkPostconditions({ execution, conditions, purpose }: Walk, instance: Instance, value: Value): void {
  const { node, key, scope } = instance;
  const { postconditions } = node.resource;
  if (postconditions.length === 0) return;
  const blame = { summary: "Resource postcondition failed", severity: purpose.failedCondition };
  const self = withLegacyAttributes(execution, instance, value);
  conditions.check(node, key, postconditions, withSelf(scope, self), blame);
}

/** The top-level arguments and blocks that a configuration sets. */
export function configuredNames(schema: BlockSchema, config: Value): string[] {
  if (config.kind !== "object") return [];
  return Array.from(config.entries.keys()).filter((name) => {
    const value = config.entries.get(name)!;
    return (
      value.kind !== "null" && (!own(schema.blocks, name) || value.kind === "unknown" || children(value).length > 0)
    );
  });
}
