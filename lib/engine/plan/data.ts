import { type GraphNode, type NodeOf, targetOf } from "@/lib/config/graph/nodes";
import type { Reference } from "@/lib/config/graph/references";
import { readData } from "@/lib/engine/objects";
import { revise } from "@/lib/engine/records";
import { withSchemaFlags } from "@/lib/engine/schema/flags";
import { resourcesBehind } from "@/lib/engine/walk/dependencies";
import { checkPostconditions, checkPreconditions, configuredNames, evaluateConfig } from "@/lib/engine/walk/instance";
import type { Instance } from "@/lib/engine/walk/purpose";
import type { Walk } from "@/lib/engine/walk/walk";
import { DiagnosticError } from "@/lib/hcl/diagnostic";
import { isKnown } from "@/lib/values/compare";
import { nullOf, type Value } from "@/lib/values/value";
import type { Reason } from "./changes";
import type { Planning } from "./planning";
import { newRecord } from "./prior";
import { withUnknownResults } from "./proposal";
import { Readings } from "./readings";

/** The resources whose changes a data source waits for: those that it names, and those of any `depends_on` around it. */
function awaitedResources({ walk: { graph } }: Planning, node: NodeOf<"resource">): GraphNode[] {
  const { preconditions, postconditions } = node.resource;
  if (preconditions.length + postconditions.length > 0) return resourcesBehind(node);
  const targets = (references: readonly Reference[], from: GraphNode): GraphNode[] =>
    references.map((reference) => graph.get(targetOf(reference, from.module))!);
  const ordered = targets(node.orderings, node);
  for (let module = node.module; module.caller; module = module.caller.module) {
    const call = graph.get(module.prefix.slice(0, -1))!;
    ordered.push(...targets(call.orderings, call));
  }
  const named = targets(node.references, node).filter(({ kind }) => kind === "resource");
  return [...named, ...ordered.flatMap((target) => (target.kind === "resource" ? target : resourcesBehind(target)))];
}

function reasonToWait(planning: Planning, { node, module }: Instance, config: Value): Reason | undefined {
  if (!isKnown(config)) return "read_because_config_unknown";
  const isPending = (other: GraphNode): boolean => {
    if (other.kind !== "resource" || other.resource.mode === "data") return false;
    return planning.progress.isPending(other, other.module === node.module ? module.prefix : undefined);
  };
  return awaitedResources(planning, node).some(isPending) ? "read_because_dependency_pending" : undefined;
}

/** A check stops nothing: if its data source cannot be read, that is a warning, and the check fails. */
export async function readUnlessChecking(
  { execution, conditions }: Walk,
  instance: Instance,
  config: Value,
  readings = new Readings(),
): Promise<Value> {
  const { check } = instance.node.resource;
  try {
    return await readings.once({ key: instance.key, action: "read" }, () => readData(execution, instance, config));
  } catch (thrown) {
    if (!check || !(thrown instanceof DiagnosticError)) throw thrown;
    execution.report.add(thrown.diagnostics.map((diagnostic) => ({ ...diagnostic, severity: "warning" })));
    conditions.unreadable.add(`${instance.module.prefix}check.${check}`);
    return unread(instance, config);
  }
}

const unread = ({ schema }: Instance, config: Value): Value =>
  withSchemaFlags(schema, withUnknownResults(schema, config));

export async function planData(planning: Planning, instance: Instance): Promise<Value> {
  const { walk, prior, changes, options } = planning;
  const { key, address, schema, connection, node } = instance;
  checkPreconditions(walk, instance);
  const config = await evaluateConfig(walk.execution, instance);
  const waits = reasonToWait(planning, instance, config);
  const read = waits ? undefined : await readUnlessChecking(walk, instance, config, planning.readings);
  const value = read ?? unread(instance, config);

  const [stored, fresh] = [prior.records.get(key), read && newRecord(instance, { value: read })];
  if (fresh) prior.records.set(key, stored ? revise(stored, { ...fresh, address: stored.address }) : fresh);
  else if (options.mode === "normal") prior.records.delete(key);
  const reason = waits ?? (node.resource.check && "read_because_check_nested");
  if (reason && options.mode === "normal") {
    const change = {
      address,
      provider: connection.address,
      reason,
      before: nullOf(value.type),
      after: value,
      replacePaths: [],
    };
    changes.set(key, { ...change, action: "read", configured: configuredNames(schema, config) });
  }
  checkPostconditions(walk, instance, value);
  return value;
}
