import { append, remember } from "@/lib/collections/maps";
import { formatAddress } from "@/lib/config/addresses/address";
import { formatKey } from "@/lib/config/addresses/pattern";
import { parseProviderAddress } from "@/lib/config/addresses/provider-source";
import { emptyBody } from "@/lib/config/blocks/body";
import { needsOf, referenceGraph } from "@/lib/config/graph/graph";
import type { Graph, GraphNode, NodeOf } from "@/lib/config/graph/nodes";
import { configuresProvider } from "@/lib/config/graph/provider-resolution";
import type { ModuleTree, Repetition } from "@/lib/config/module";
import { type Connection, type Execution, schemaOf, skipped } from "@/lib/engine/execution";
import { DiagnosticError, fail } from "@/lib/hcl/diagnostic";
import { checkLimit } from "@/lib/hcl/limits";
import type { Scope } from "@/lib/language/scope";
import { unknown, type Value } from "@/lib/values/value";
import { Conditions } from "./conditions";
import { decodeBody } from "./decode";
import { expand, failConcealedKey, failUnknown, gather, type Repeat } from "./expansion";
import { withLegacyAttributes } from "./legacy";
import { evaluateCheck, evaluateLocal, evaluateOutput, evaluateVariable } from "./named-values";
import type { Purpose } from "./purpose";
import { runSchedule } from "./schedule";
import { baseScope, bind, instantiate, type ModuleInstance, scopeOf } from "./scope";

/** Evaluates the nodes of a configuration, each in every instance of its module. */
export class Walk {
  readonly graph: Graph;
  readonly root: ModuleInstance;
  readonly conditions: Conditions;
  /** By provider address. */
  readonly connections = new Map<string, Connection>();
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
  run(includes: (node: GraphNode) => boolean = () => true): Promise<boolean> {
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
    if (this.graph.has(address)) throw skipped();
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
    return remember(this.baseScopes, module.directory, () =>
      baseScope(this.execution.environment, module, this.purpose),
    );
  }

  async visit(node: GraphNode): Promise<void> {
    const problems = this.purpose.phase === "validate" ? node.problems : [...node.problems, ...node.planProblems];
    if (problems.length > 0) throw new DiagnosticError(problems);
    this.purpose.inspect?.(node);
    this.conditions.reach(node);
    if (node.kind === "resource") return this.visitResource(node);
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
      const repeats = this.expand(node, node.call.repetition, module, scopeOf(module, node.references));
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
    return instance;
  }

  private expand(
    { name, span }: GraphNode,
    repetition: Repetition | undefined,
    { prefix }: ModuleInstance,
    scope: Scope,
  ): Repeat[] | undefined {
    checkLimit("instances", this.instanceCount, span);
    const repeats = expand(repetition, scope);
    if (!repeats && !this.purpose.allowsUnknownInstances) failUnknown(repetition!);
    const isRefused = ({ key, isKeyConcealed }: Repeat): unknown =>
      isKeyConcealed && this.purpose.allowsConcealedKey?.(prefix + name + formatKey(key)) === false;
    if (repeats?.some(isRefused)) failConcealedKey(repetition!);
    checkLimit("instances", (this.instanceCount += repeats?.length ?? 0), span);
    return repeats;
  }

  private async visitProvider({ address, source, block, module, references, span }: NodeOf<"provider">): Promise<void> {
    const provider = await this.execution.load(source, span);
    const body = block?.body ?? emptyBody(span);
    for (const instance of this.instancesOf(module)) {
      const isValidating = this.purpose.phase === "validate";
      const isWritten = block !== undefined && configuresProvider(block);
      // A module is valid on its own, though its caller has yet to configure its providers.
      const config =
        isValidating && !isWritten
          ? unknown()
          : decodeBody(body, provider.schema.provider, scopeOf(instance, references));
      if (isValidating && isWritten && provider.validateProvider)
        await this.execution.validateProvider(provider, config, block);
      this.connections.set(
        address,
        isValidating ? { address, source, provider, config } : await this.execution.connect(address, config, block),
      );
    }
  }

  private async visitResource(node: NodeOf<"resource">): Promise<void> {
    const { execution, purpose } = this;
    const { mode, type, name, repetition, typeSpan } = node.resource;
    const connection = this.connections.get(node.provider)!;
    const schema = schemaOf(connection.provider, node.resource, typeSpan);

    if (connection.start && !purpose.allowsUnknownInstances) await connection.start();

    // All of them first, so that too many instances are refused before any is planned.
    const expansions = this.instancesOf(node.module).map((module) => {
      const outer = scopeOf(module, node.references);
      return { module, outer, repeats: this.expand(node, repetition, module, outer) };
    });
    await execution.each(expansions, async ({ module, outer, repeats }) => {
      const values: Value[] = [];
      await execution.each(repeats ?? [], async ({ key, binding }, index) => {
        const address = { module: module.steps, mode, type, name, key };
        const instance = {
          node,
          module,
          address,
          key: formatAddress(address),
          scope: bind(outer, binding),
          connection,
          schema,
        };
        values[index] = withLegacyAttributes(execution, instance, await purpose.visitInstance(instance));
        execution.secrets.note(values[index], type);
      });
      const isKnown = repeats && !(repetition && purpose.phase === "validate");
      module.values.set(node.name, isKnown ? gather(repetition, repeats, values) : unknown());
    });
  }
}
