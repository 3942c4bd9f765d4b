import { type GraphNode, type NodeOf, targetOf } from "@/lib/config/nodes";
import type { Reference } from "@/lib/config/references";
import { DiagnosticError } from "@/lib/hcl/diagnostic";
import { isKnown } from "@/lib/values/compare";
import { type Value, nullOf } from "@/lib/values/value";
import { resourcesBehind } from "./dependencies";
import { checkPostconditions, checkPreconditions, configuredNames, evaluateConfig } from "./instance";
import { readData } from "./objects";
import type { Planning } from "./planning";
import { newRecord } from "./prior";
import { withUnknownResults } from "./proposal";
import { revise } from "./records";
import { withSchemaFlags } from "./secrets";
import type { Session } from "./session";
import type { Instance } from "./walk";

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

const pendingModules = new WeakMap<Planning, Map<GraphNode, ReadonlySet<string>>>();

/** The prefixes of the module instances in which a resource, planned by now, has something to do. */
function pendingIn(planning: Planning, resource: GraphNode): ReadonlySet<string> {
  const { prior, changes, visited, keysByBlock, options } = planning;
  const known = pendingModules.get(planning) ?? new Map<GraphNode, ReadonlySet<string>>();
  if (!known.has(resource)) {
    const isPending = (key: string): boolean =>
      options.mode === "normal"
        ? !visited.has(key) || (changes.get(key)?.action ?? "no-op") !== "no-op"
        : !prior.records.has(key);
    const keys = (keysByBlock.get(resource.address) ?? []).filter(isPending);
    pendingModules.set(
      planning,
      known.set(resource, new Set(keys.map((key) => key.slice(0, key.lastIndexOf(resource.name))))),
    );
  }
  return known.get(resource)!;
}

function reasonToWait(planning: Planning, { node, module }: Instance, config: Value): string | undefined {
  if (!isKnown(config)) return "read_because_config_unknown";
  const isPending = (other: GraphNode): boolean => {
    if (other.kind !== "resource" || other.resource.mode === "data") return false;
    return other.module === node.module
      ? pendingIn(planning, other).has(module.prefix)
      : pendingIn(planning, other).size > 0;
  };
  return awaitedResources(planning, node).some(isPending) ? "read_because_dependency_pending" : undefined;
}

/** A check stops nothing, so a failure to read its data source is a warning, and gives undefined. */
export async function readUnlessChecking(
  session: Session,
  instance: Instance,
  config: Value,
): Promise<Value | undefined> {
  try {
    return await readData(session, instance, config);
  } catch (thrown) {
    if (!instance.node.resource.check || !(thrown instanceof DiagnosticError)) throw thrown;
    session.report.add(thrown.diagnostics.map((diagnostic) => ({ ...diagnostic, severity: "warning" })));
    return undefined;
  }
}

export async function planData(planning: Planning, instance: Instance): Promise<Value> {
  const { walk, prior, changes, options } = planning;
  const { key, address, schema, connection, node } = instance;
  checkPreconditions(walk, instance);
  const config = await evaluateConfig(walk.session, instance);
  const waits = reasonToWait(planning, instance, config);
  const read = waits ? undefined : await readUnlessChecking(walk.session, instance, config);
  const value = read ?? withSchemaFlags(schema, withUnknownResults(schema, config));

  const [stored, fresh] = [prior.records.get(key), read && newRecord(instance, { value: read })];
  if (fresh) prior.records.set(key, stored ? revise(stored, { ...fresh, address: stored.address }) : fresh);
  else if (options.mode === "normal") prior.records.delete(key);
  const reason = waits ?? (node.resource.check && "read_because_check_nested_block");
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
