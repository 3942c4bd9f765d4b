import { pairCache, remember } from "@/lib/collections/maps";
import { type InstanceAddress, type ModuleStep, resourceName } from "@/lib/config/addresses/address";
import { formatKey, type InstanceKey } from "@/lib/config/addresses/pattern";
import { referenceGraph } from "@/lib/config/graph/graph";
import type { Graph, GraphNode } from "@/lib/config/graph/nodes";
import type { Reference } from "@/lib/config/graph/references";
import { type Expansion, expansionOf, type ModuleTree } from "@/lib/config/module";
import type { Environment } from "@/lib/engine/environment";
import { unlessInvalid } from "@/lib/hcl/diagnostic";
import type { Scope } from "@/lib/language/scope";
import { unknown, type Value } from "@/lib/values/value";
import { unopened } from "./ephemeral";
import { expand, gather, type Repeat } from "./expansion";
import { baseScope, bind, instantiate, type ModuleInstance, scopeOf } from "./scope";
import { valueOfLocal, valueOfOutput, valueOfVariable } from "./values";
import type { Workings } from "./workings";

/** What a plan is made from, besides state. */
export type Inputs = Pick<Environment, "configuration" | "files" | "workspace" | "conceals"> &
  Partial<Pick<Environment, "providers">> &
  Readonly<{ variables: ReadonlyMap<string, Value> }>;

/**
 * A configuration's values, each worked out when it is first asked for. Of providers it calls only functions. Unlike a walk it goes on
 * past a mistake, which stands as an unknown: old inputs need not fit a new configuration.
 */
export class LazyEvaluator {
  readonly graph: Graph;
  readonly root: ModuleInstance;
  readonly #bases = new Map<ModuleTree, Scope>();
  readonly #nodes = pairCache<GraphNode | undefined>();
  readonly #scopes = pairCache<Scope>();
  readonly #argumentScopes = pairCache<Scope>();
  readonly #repeats = pairCache<ReadonlyMap<InstanceKey, Repeat>>();
  readonly #children = pairCache<ReadonlyMap<InstanceKey, ModuleInstance>>();

  constructor(
    readonly inputs: Inputs,
    private readonly objectAt: (key: string) => Value | undefined,
    private readonly planTime: string,
    /** Those of a walk that had the same inputs. */
    readonly workings?: Workings,
  ) {
    this.graph = referenceGraph(inputs.configuration);
    this.root = this.#instantiate(inputs.configuration.root, { key: undefined });
  }

  node({ module }: ModuleInstance, name: string): GraphNode | undefined {
    return this.#nodes(module, name, () => this.graph.get(module.prefix + name));
  }

  moduleAt(steps: readonly ModuleStep[]): ModuleInstance | undefined {
    let module: ModuleInstance | undefined = this.root;
    for (const { name, key } of steps) module = module && this.children(module, name).get(key);
    return module;
  }

  /** The scope of a declaration's expressions, without `count` or `each`. */
  scope(module: ModuleInstance, { name, references }: GraphNode): Scope {
    return this.#scopes(module, name, () => this.#load(module, references));
  }

  /** The scope in which the caller gives a module's variable its value, without `count` or `each`. */
  argumentScope(parent: ModuleInstance, { address, argumentReferences }: GraphNode): Scope {
    return this.#argumentScopes(parent, address, () => this.#load(parent, argumentReferences));
  }

  /** The instances of a resource or of a module call. */
  repeats(module: ModuleInstance, name: string): ReadonlyMap<InstanceKey, Repeat> {
    return this.#repeats(module, name, () => {
      const node = this.node(module, name);
      if (!node) return new Map();
      const expansion = expansionAt(node);
      const scope = expansion ? this.scope(module, node) : module.base;
      return new Map(unlessInvalid(() => expand(expansion, scope))?.map((repeat) => [repeat.key, repeat]));
    });
  }

  children(parent: ModuleInstance, name: string): ReadonlyMap<InstanceKey, ModuleInstance> {
    return this.#children(parent, name, () => {
      const made = Array.from(this.repeats(parent, `module.${name}`).values(), (repeat) =>
        this.#instantiate(parent.module.children.get(name)!, repeat, parent),
      );
      if (made.length > 0 || expansionAt(this.node(parent, `module.${name}`))) parent.children.set(name, made);
      return new Map(made.map((child) => [child.key, child]));
    });
  }

  /** Whether `enabled` is known to be false for a block, or for a module around it. */
  isDisabled(address: InstanceAddress): boolean {
    const names = [...address.module.map(({ name }) => `module.${name}`), resourceName(address)];
    return names.some((name, depth) => {
      const module = this.moduleAt(address.module.slice(0, depth));
      const node = module && this.node(module, name);
      const expansion = expansionAt(node);
      if (!module || !node || expansion?.kind !== "enabled") return false;
      return unlessInvalid(() => expand(expansion, this.scope(module, node)))?.length === 0;
    });
  }

  /** Every instance of a module. */
  instancesOf({ caller }: ModuleTree): ModuleInstance[] {
    if (!caller) return [this.root];
    return this.instancesOf(caller.module).flatMap((parent) => [...this.children(parent, caller.call.name).values()]);
  }

  /** Every instance of a resource block, with the scope of its arguments. */
  instances(node: GraphNode): { address: InstanceAddress; scope: Scope }[] {
    if (node.kind !== "resource") return [];
    const { mode, type, name } = node.resource;
    return this.instancesOf(node.module).flatMap((module) =>
      Array.from(this.repeats(module, node.name).values(), ({ key, binding }) => ({
        address: { module: module.steps, mode, type, name, key },
        scope: bind(this.scope(module, node), binding),
      })),
    );
  }

  value(module: ModuleInstance, name: string): Value {
    return remember(module.values, name, () => unlessInvalid(() => this.#evaluate(module, name)) ?? unknown());
  }

  /** A value that has been worked out elsewhere. */
  protected known(module: ModuleInstance, node: GraphNode): Value | undefined {
    return this.workings?.valueOf(module, node);
  }

  #load(module: ModuleInstance, references: readonly Reference[]): Scope {
    for (const { names, name, output } of references) {
      if (names[0] !== "module") this.value(module, name);
      else
        for (const child of this.children(module, names[1]).values())
          for (const read of output ? [output] : child.module.outputs.keys()) this.value(child, `output.${read}`);
    }
    return scopeOf(module, references);
  }

  #evaluate(module: ModuleInstance, name: string): Value | undefined {
    const node = this.node(module, name);
    const known = node && this.known(module, node);
    if (known) return known;
    if (node?.kind === "local") return valueOfLocal(node, this.scope(module, node));
    if (node?.kind === "output") return valueOfOutput(node, module, this.scope(module, node));
    if (node?.kind === "variable") {
      // A saved plan does not say what an ephemeral variable was.
      if (!module.parent && node.variable.ephemeral && !this.inputs.variables.has(node.variable.name)) return undefined;
      return valueOfVariable(node, module, {
        ...this.inputs,
        argumentScope: (parent) => this.argumentScope(parent, node),
      });
    }
    if (node?.kind === "ephemeral") return unopened();
    if (node?.kind !== "resource") return undefined;
    const repeats = [...this.repeats(module, name).values()];
    const objects = repeats.map(({ key }) => this.objectAt(module.prefix + name + formatKey(key)) ?? unknown());
    return gather(node.resource.repetition, repeats, objects);
  }

  #instantiate(module: ModuleTree, repeat: Repeat, parent?: ModuleInstance): ModuleInstance {
    const base = remember(this.#bases, module, () =>
      baseScope(this.inputs, module, { phase: "plan", planTime: this.planTime }),
    );
    return instantiate(module, base, repeat, parent);
  }
}

export const expansionAt = (node: GraphNode | undefined): Expansion | undefined =>
  node?.kind === "resource" ? expansionOf(node.resource) : node?.kind === "module" ? expansionOf(node.call) : undefined;
