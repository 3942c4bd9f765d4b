import { copyOf } from "@/lib/collections/maps";
import type { ModuleStep } from "@/lib/config/addresses/address";
import { formatKey } from "@/lib/config/addresses/pattern";
import type { Reference } from "@/lib/config/graph/references";
import type { ModuleTree } from "@/lib/config/module";
import type { Environment } from "@/lib/engine/environment";
import { providerFunctions } from "@/lib/engine/provider-functions";
import type { Scope } from "@/lib/language/scope";
import { withFlags } from "@/lib/values/flags";
import { normalize } from "@/lib/values/text";
import { t } from "@/lib/values/type";
import { bool, type Mapping, object, string, unknown, type Value } from "@/lib/values/value";
import { gather, type Repeat } from "./expansion";

export type ModuleInstance = Repeat &
  Readonly<{
    module: ModuleTree;
    steps: readonly ModuleStep[];
    prefix: string;
    parent?: ModuleInstance;
    /** A scope with `path` and `terraform` alone. */
    base: Scope;
    /** By the name of each node that has been evaluated. */
    values: Map<string, Value>;
    /** By the name of each call. There is no entry while its instances are unknown. */
    children: Map<string, readonly ModuleInstance[]>;
  }>;

type ScopeSources = Pick<Environment, "files" | "expressionFiles" | "workspace"> &
  Partial<Pick<Environment, "providers">>;

/** The scope of an expression in the module that refers to no declaration. */
export function baseScope(
  { files: all, expressionFiles: files = all, workspace, providers }: ScopeSources,
  module: ModuleTree,
  { phase, planTime }: Pick<Scope, "phase" | "planTime">,
): Scope {
  const applying = withFlags(bool(phase === "apply"), { ephemeral: true });
  const variables = new Map([
    ["path", object({ module: string(module.directory), root: string("."), cwd: string(files.cwd) })],
    ["terraform", object({ workspace: string(workspace), applying })],
  ]);
  return { variables, files, phase, planTime, providerFunction: providerFunctions(providers, module) };
}

export function instantiate(
  module: ModuleTree,
  base: Scope,
  { key, binding }: Repeat,
  parent?: ModuleInstance,
): ModuleInstance {
  const name = module.caller?.call.name ?? "";
  const steps = parent ? [...parent.steps, { name, key }] : [];
  const prefix = parent ? `${parent.prefix}module.${name}${formatKey(key)}.` : "";
  return { key, binding, module, steps, prefix, parent, base, values: new Map(), children: new Map() };
}

/** A module's value holds only the outputs that are read, as the others may not have been evaluated yet. */
function moduleValue(parent: ModuleInstance, name: string, references: readonly Reference[]): Value {
  const { outputs } = parent.module.children.get(name)!;
  const { repetition } = parent.module.calls.get(name)!;
  const read = references.map(({ output }) => output);
  const names = [...outputs.keys()].filter((output) => read.includes(output) || read.includes(undefined));
  if (parent.base.phase === "validate") {
    const type = object(names.map((output) => [output, unknown()] as const)).type;
    return unknown(repetition ? t[repetition.kind === "count" ? "list" : "map"](type) : type);
  }
  const instances = parent.children.get(name);
  if (!instances) return unknown();
  const key = `module.${name} ${names.join()}`;
  if (!parent.values.has(key)) {
    const values = instances.map(({ values }) =>
      object(names.map((output) => [output, values.get(`output.${output}`) ?? unknown()] as const)),
    );
    parent.values.set(key, gather(repetition, instances, values));
  }
  return parent.values.get(key)!;
}

/** `var`, `data` or a resource type. An expression can only take one of its members, so they are not sorted, nor in its type. */
const NAMESPACE = t.object({});

function membersOf(outer: Map<string, Value>, name: string): Map<string, Value> {
  const known = outer.get(name) as Mapping | undefined;
  if (known) return known.entries as Map<string, Value>;
  const entries = new Map<string, Value>();
  outer.set(name, { kind: "object", type: NAMESPACE, entries });
  return entries;
}

/** A scope that holds only what is referenced. */
export function scopeOf(instance: ModuleInstance, references: readonly Reference[]): Scope {
  const { base } = instance;
  if (references.length === 0) return base;
  const variables = copyOf(base.variables);
  references.forEach(({ names, name }) => {
    const root = membersOf(variables, names[0]);
    const key = normalize(names[names.length - 1]);
    if (names[0] !== "module") {
      const members = names.length > 2 ? membersOf(root, normalize(names[1])) : root;
      members.set(key, instance.values.get(name) ?? unknown());
    } else if (!root.has(key)) {
      const alike = references.filter((other) => other.name === name);
      root.set(key, moduleValue(instance, names[1], alike));
    }
  });
  return { ...base, variables };
}

export const bind = (scope: Scope, binding: Repeat["binding"]): Scope =>
  binding ? { ...scope, variables: copyOf(scope.variables).set(binding[0], binding[1]) } : scope;
