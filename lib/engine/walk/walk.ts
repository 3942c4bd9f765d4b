import { append, remember } from "@/lib/collections/maps";
import { formatKey } from "@/lib/config/addresses/pattern";
import { parseProviderAddress, providerBlockAddress } from "@/lib/config/addresses/provider-source";
import { emptyBody } from "@/lib/config/blocks/body";
import { needsOf, referenceGraph } from "@/lib/config/graph/graph";
import type { Graph, GraphNode, NodeOf } from "@/lib/config/graph/nodes";
import { configuresProvider } from "@/lib/config/graph/provider-resolution";
import { type Expansion, expansionOf, type ModuleTree } from "@/lib/config/module";
import { type Connection, type Execution, type Pending, schemaOf, skipped } from "@/lib/engine/execution";
import { startFunctions } from "@/lib/engine/provider-functions";
import { DiagnosticError, fail } from "@/lib/hcl/diagnostic";
import { checkLimit } from "@/lib/hcl/limits";
import type { Scope } from "@/lib/language/scope";
import { quoteUnlessConcealed } from "@/lib/values/flags";
import { unknown, type Value } from "@/lib/values/value";
import { Conditions } from "./conditions";
import { decodeBody } from "./decode";
import { visitEphemeral } from "./ephemeral";
import { expand, failConcealedKey, failUnknown, gather, type Repeat } from "./expansion";
import { withLegacyAttributes } from "./legacy";
import { evaluateCheck, evaluateLocal, evaluateOutput, evaluateVariable } from "./named-values";
import { checkStatic, failUnknownKey, picksProviderInstance, providerKeyOf } from "./provider-instances";
import type { Purpose } from "./purpose";
import { runSchedule } from "./schedule";
import { baseScope, bind, instantiate, type ModuleInstance, scopeOf } from "./scope";

/** A resource block in one instance of its module. `shared` is its provider, unless each instance picks its own. */
type Expanded = Readonly<{
  node: NodeOf<"resource">;
  shared: Connection | undefined;
  module: ModuleInstance;
  scope: Scope;
  repeats: Repeat[] | undefined;
  values: Value[];
}>;

/** Evaluates the nodes of a configuration, each in every instance of its module. */
export class Walk {
  readonly graph: Graph;
  readonly root: ModuleInstance;
  readonly conditions: Conditions;
  /** By provider address. */
  readonly connections = new Map<string, Connection>();
  /** For each provider block that has been evaluated, whether its instances are known. */
  private readonly providerBlocks = new Map<string, boolean>();
  private readonly instances = new Map<ModuleTree, ModuleInstance[]>();
  private readonly baseScopes = new Map<string, Scope>();
  private instanceCount = 0;

  constructor(
    readonly execution: Execution,
    readonly purpose: Purpose,
  ) {
    const { configuration } = execution.environment;
    this.graph = referenceGraph(configuration);
    this.conditions = new Conditions(execution);
    this.root = this.instantiate(configuration.root, { key: undefined });
    purpose.variables?.forEach((value) => execution.secrets.noteVariable(value));
  }

  /** Visits the given nodes, which must include all that they need. */
  async run(includes: (node: GraphNode) => boolean = () => true): Promise<boolean> {
    await startFunctions(this.execution.environment);
    const items = [...this.graph.values()].filter(includes);
    return runSchedule(this.execution, { items, needs: needsOf, run: (node) => this.visit(node) });
  }

  instancesOf(module: ModuleTree): readonly ModuleInstance[] {
    return this.instances.get(module) ?? [];
  }

  /** A default provider that only state still names gets an empty configuration. */
  async connection(address: string): Promise<Connection> {
    const known = this.connections.get(address);
    if (known) return known;
    const { prefix, source, alias } = parseProviderAddress(address);
    const block = providerBlockAddress(address);
    if (this.providerBlocks.has(block)) {
      const detail = `State has objects that were made with ${address}. Put that instance of the provider back until they are destroyed.`;
      fail(this.graph.get(block)!.span, "Provider instance not present", detail);
    }
    if (this.graph.has(block)) throw skipped();
    if (prefix || alias) {
      const detail = `State has objects that were made with ${address}. Put its block back until they are destroyed.`;
      fail(undefined, "Provider configuration not present", detail);
    }
    const { schema } = await this.execution.load(source);
    const span = { file: { name: address, text: "" }, start: 0, end: 0 };
    const connection = await this.execution.connect(
      address,
      decodeBody(emptyBody(span), schema.provider, this.root.base),
    );
    this.connections.set(address, connection);
    return connection;
  }

  baseScope(module: ModuleTree): Scope {
    const { environment } = this.execution;
    const expressionFiles = this.purpose.workings?.files ?? environment.expressionFiles;
    return remember(this.baseScopes, module.directory, () =>
      baseScope({ ...environment, expressionFiles }, module, this.purpose),
    );
  }

  visit(node: GraphNode): Pending {
    const problems = this.purpose.phase === "validate" ? node.problems : node.problems.concat(node.planProblems);
    if (problems.length > 0) throw new DiagnosticError(problems);
    this.purpose.inspect?.(node);
    this.conditions.reach(node);
    if (node.kind === "resource") return this.visitResource(node);
    if (node.kind === "ephemeral") return visitEphemeral(this, node);
    if (node.kind === "provider") return this.visitProvider(node);
    return this.execution.each(this.instancesOf(node.module), (module) => this.evaluate(node, module));
  }

  private evaluate(node: GraphNode, module: ModuleInstance): void {
    if (node.kind === "variable") evaluateVariable(this, node, module);
    else if (node.kind === "local") evaluateLocal(this, node, module);
    else if (node.kind === "output") evaluateOutput(this, node, module);
    else if (node.kind === "check") evaluateCheck(this, node, module);
    else if (node.kind === "import") this.purpose.visitImport?.(node, module);
    else if (node.kind === "module") {
      const repeats = this.expand(node, expansionOf(node.call), module, scopeOf(module, node.references));
      if (repeats)
        module.children.set(
          node.call.name,
          repeats.map((repeat) => this.instantiate(node.child, repeat, module)),
        );
    }
  }

  private instantiate(module: ModuleTree, repeat: Repeat, parent?: ModuleInstance): ModuleInstance {
    const instance = instantiate(module, this.baseScope(module), repeat, parent);
    append(this.instances, module, instance);
    this.purpose.workings?.noteModule(instance);
    return instance;
  }

  expand(
    { name, span }: GraphNode,
    expansion: Expansion | undefined,
    { prefix }: ModuleInstance,
    scope: Scope,
  ): Repeat[] | undefined {
    checkLimit("instances", this.instanceCount, span);
    const repeats = expand(expansion, scope);
    if (!repeats && !this.purpose.allowsUnknownInstances) failUnknown(expansion!);
    const isRefused = ({ key, isKeyConcealed }: Repeat): unknown =>
      isKeyConcealed && this.purpose.allowsConcealedKey?.(prefix + name + formatKey(key)) === false;
    if (repeats?.some(isRefused)) failConcealedKey(expansion!);
    checkLimit("instances", (this.instanceCount += repeats?.length ?? 0), span);
    return repeats;
  }

  private async visitProvider(node: NodeOf<"provider">): Promise<void> {
    const { source, block, module, references, span } = node;
    if (block?.repetition) checkStatic(this.graph, node, block.repetition);
    const provider = await this.execution.load(source, span);
    const body = block?.body ?? emptyBody(span);
    const isValidating = this.purpose.phase === "validate";
    const isWritten = block !== undefined && configuresProvider(block);
    for (const instance of this.instancesOf(module)) {
      const scope = scopeOf(instance, references);
      const repeats = block?.repetition
        ? this.expand(node, block.repetition, instance, scope)
        : expand(undefined, scope);
      for (const { key, binding } of repeats ?? []) {
        const address = node.address + formatKey(key);
        // A module is valid on its own, though its caller has yet to configure its providers.
        const config =
          isValidating && !isWritten ? unknown() : decodeBody(body, provider.schema.provider, bind(scope, binding));
        if (isValidating && isWritten && provider.validateProvider)
          await this.execution.validateProvider(provider, config, block);
        this.connections.set(
          address,
          isValidating ? { address, source, provider, config } : await this.execution.connect(address, config, block),
        );
      }
      this.providerBlocks.set(node.address, repeats !== undefined);
    }
  }

  /** The instance of a provider with `for_each` that a resource instance picks. Undefined if that is not known, and need not be. */
  pickConnection(node: NodeOf<"resource" | "ephemeral">, module: ModuleInstance, scope: Scope): Connection | undefined {
    const picked = providerKeyOf(this.graph, node, module, scope);
    const { key, isConcealed: concealed, span } = picked;
    if (this.purpose.phase === "validate") return this.connections.get(node.provider);
    if (key === undefined || !this.providerBlocks.get(node.provider))
      return this.purpose.allowsUnknownInstances ? undefined : failUnknownKey(picked);
    const connection = this.connections.get(node.provider + formatKey(key));
    if (connection) return connection;
    const shown = quoteUnlessConcealed(`key ${JSON.stringify(key)}`, [{ concealed }], "such key");
    const detail = `The for_each of ${node.provider} has no ${shown}, which ${module.prefix}${node.name} asks for.`;
    fail(span, "Provider instance not present", detail);
  }

  private visitResource(node: NodeOf<"resource">): Pending {
    const shared = picksProviderInstance(node) ? undefined : this.connections.get(node.provider)!;
    // An unknown type is refused before its provider starts, and though the block may have no instance.
    if (shared) schemaOf(shared.provider, node.resource, node.resource.typeSpan);
    const started = this.start(shared);
    return started ? started.then(() => this.visitInstances(node, shared)) : this.visitInstances(node, shared);
  }

  private start(connection: Connection | undefined): Promise<void> | undefined {
    return this.purpose.allowsUnknownInstances ? undefined : connection?.start?.();
  }

  private visitInstances(node: NodeOf<"resource">, shared: Connection | undefined): Pending {
    const expansion = expansionOf(node.resource);
    // All of them first, so that too many instances are refused before any is planned.
    const blocks = this.instancesOf(node.module).map((module): Expanded => {
      const scope = scopeOf(module, node.references);
      return { node, shared, module, scope, repeats: this.expand(node, expansion, module, scope), values: [] };
    });
    return this.execution.each(blocks, (block) => {
      const { module, repeats, values } = block;
      const isKnown = repeats && !(expansion && this.purpose.phase === "validate");
      const visits = this.execution.each(repeats ?? [], (repeat, index) => this.visitInstance(block, repeat, index));
      return Promise.resolve(visits).then(() => {
        module.values.set(node.name, isKnown ? gather(node.resource.repetition, repeats, values) : unknown());
      });
    });
  }

  private visitInstance(block: Expanded, { key, binding }: Repeat, index: number): Pending {
    const { node, module, shared, values } = block;
    const scope = bind(block.scope, binding);
    const connection = shared ?? this.pickConnection(node, module, scope);
    if (!connection) return void (values[index] = unknown());
    const { mode, type, name, typeSpan } = node.resource;
    const schema = schemaOf(connection.provider, node.resource, typeSpan);
    const address = { module: module.steps, mode, type, name, key };
    const printed = module.prefix + node.name + formatKey(key);
    const noting = this.purpose.workings?.noting(printed, scope) ?? scope;
    const instance = { node, module, address, key: printed, scope: noting, connection, schema };
    const started = shared ? undefined : this.start(connection);
    const visit = started?.then(() => this.purpose.visitInstance(instance)) ?? this.purpose.visitInstance(instance);
    return visit.then((value) => {
      values[index] = withLegacyAttributes(this.execution, instance, value);
      this.execution.secrets.note(values[index], type);
    });
  }
}
