import { keysOf } from "@/lib/config/addresses/pattern";
import { type GraphNode, targetOf, usesProvider } from "@/lib/config/graph/nodes";
import type { Reference } from "@/lib/config/graph/references";
import { admits } from "@/lib/config/load/versions";
import type { ModuleTree, Resource } from "@/lib/config/module";
import { Report } from "@/lib/config/report";
import type { Diagnostic } from "@/lib/hcl/diagnostic";
import { evaluate } from "@/lib/language/evaluate";
import { type Path, unknown, type Value } from "@/lib/values/value";
import { decodeProvisioner } from "./apply/provisioners";
import type { Environment } from "./environment";
import { Execution } from "./execution";
import { evaluateImport } from "./plan/imports";
import { attributePath, checkSchemaPath } from "./schema/attribute-checks";
import { blockType, isReadOnly, own } from "./schema/schema";
import { evaluateConfig, withSelf } from "./walk/instance";
import { legacyAttributes, noteLegacyUse, withLegacyAttributes } from "./walk/legacy";
import type { Instance } from "./walk/purpose";
import { Walk } from "./walk/walk";

/** A resource as validation saw it, for checking the references to it. */
type Validated = Pick<Instance, "node" | "address" | "schema" | "connection">;
type Seen = Map<GraphNode, Validated>;

function checkReference(walk: Walk, seen: Seen, reference: Reference, module: ModuleTree, report: Report): void {
  const target = walk.graph.get(targetOf(reference, module))!;
  if (target.kind === "output" && target.output.deprecated) {
    walk.execution.report.warn(reference.span, "Deprecated value used", target.output.deprecated);
  }
  const instance = seen.get(target);
  const path = instance && attributePath(reference, instance.node);
  if (!path || (path.length === 1 && own(instance.schema.attributes, String(path[0])))) return;
  checkAttribute(instance, path, reference, report);
}

function checkAttribute(instance: Validated, path: Path, reference: Reference, report: Report): void {
  if (own(legacyAttributes(instance), String(path[0]))) noteLegacyUse(instance.node, String(path[0]), reference.span);
  else if (path[0] === "count" && !own(instance.schema.attributes, "count")) {
    report.error(reference.span, "Invalid resource count attribute", `Write length(${reference.name}) instead.`);
  } else report.attempt(() => checkSchemaPath(instance.schema, path, reference.span));
}

function checkOrdering({ name, rest, span }: Reference, report: Report): void {
  if (name.startsWith("module.") || !rest.some(({ kind }) => kind === "attribute")) return;
  report.error(span, "Invalid depends_on reference", `List ${name} itself, not one of its attributes.`);
}

function checkReferences(walk: Walk, seen: Seen, node: GraphNode): void {
  const { references, argumentReferences, orderings, module } = node;
  const report = new Report();
  references.forEach((reference) => checkReference(walk, seen, reference, module, report));
  argumentReferences.forEach((reference) => checkReference(walk, seen, reference, module.caller!.module, report));
  orderings.forEach((reference) => checkOrdering(reference, report));
  report.throwErrors();
}

function checkLifecycle(execution: Execution, instance: Instance, value: Value, report: Report): void {
  const { node, schema, scope } = instance;
  const { preconditions, postconditions, provisioners, ignoreChanges } = node.resource;
  const self = withLegacyAttributes(execution, instance, value);
  for (const { condition, message } of preconditions.concat(postconditions)) {
    for (const expression of [condition, message]) report.attempt(() => evaluate(expression, withSelf(scope, self)));
  }
  for (const provisioner of provisioners) report.attempt(() => decodeProvisioner(provisioner, withSelf(scope, self)));
  for (const ignored of ignoreChanges === "all" ? [] : ignoreChanges) {
    const [path, { span }] = [keysOf(ignored), ignored];
    report.attempt(() => checkSchemaPath(schema, path, span));
    const attribute = own(schema.attributes, String(path[0]));
    if (attribute && isReadOnly(attribute)) {
      execution.report.warn(
        span,
        "Redundant ignore_changes element",
        `Only the provider sets "${path[0]}", so this has no effect.`,
      );
    }
  }
}

const hasLifecycle = ({ preconditions, postconditions, provisioners, ignoreChanges }: Resource): boolean =>
  preconditions.length + postconditions.length + provisioners.length + ignoreChanges.length > 0;

async function validateWithLifecycle(execution: Execution, instance: Instance, value: Value): Promise<void> {
  const report = new Report();
  try {
    await evaluateConfig(execution, instance);
  } catch (thrown) {
    report.caught(thrown);
  }
  checkLifecycle(execution, instance, value, report);
  report.throwErrors();
}

function validateInstance(execution: Execution, instance: Instance): Promise<Value> {
  const value = unknown(blockType(instance.schema));
  const checked = hasLifecycle(instance.node.resource)
    ? validateWithLifecycle(execution, instance, value)
    : evaluateConfig(execution, instance);
  return checked.then(() => value);
}

function checkPins({ environment, report }: Execution, seen: Seen): void {
  const versions = new Map(
    Array.from(seen.values(), ({ connection }) => [connection.source, connection.provider.version]),
  );
  for (const { source, pin } of environment.configuration.modules.flatMap(({ requirements }) => [
    ...requirements.values(),
  ])) {
    const version = versions.get(source);
    if (!pin || !version || admits("provider", [pin], version)) continue;
    const detail = `This asks for ${source} ${pin.text}. Plandock has one version, which behaves as ${version}, and uses it.`;
    report.warn(pin.span, "Provider version pin not met", detail);
  }
}

/** Evaluates every declaration once, with whatever comes from outside unknown. Resolves to whether all is well. */
export async function validateIn(execution: Execution): Promise<boolean> {
  const seen: Seen = new Map();
  const walk: Walk = new Walk(execution, {
    phase: "validate",
    planTime: "",
    failedCondition: "error",
    inspect: (node) => checkReferences(walk, seen, node),
    visitImport: evaluateImport,
    visitInstance(instance) {
      const { node, address, schema, connection } = instance;
      seen.set(node, { node, address, schema, connection });
      return validateInstance(execution, instance);
    },
  });
  const used = new Set([...walk.graph.values()].flatMap((node) => (usesProvider(node) ? node.provider : [])));
  const isValid = await walk.run(
    (node) => node.kind !== "provider" || used.has(node.address) || !!node.block?.repetition,
  );
  checkPins(execution, seen);
  return isValid;
}

/** The configuration's own warnings are not among these. */
export async function validate(environment: Environment): Promise<Diagnostic[]> {
  const execution = new Execution(environment);
  await execution.attempt(() => validateIn(execution));
  return execution.diagnostics();
}
