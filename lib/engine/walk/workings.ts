import { remember, sameEntries } from "@/lib/collections/maps";
import { referenceGraph } from "@/lib/config/graph/graph";
import { type Graph, type GraphNode, type NodeOf, usesProvider } from "@/lib/config/graph/nodes";
import { expansionOf } from "@/lib/config/module";
import type { Expression } from "@/lib/hcl/ast";
import type { Scope } from "@/lib/language/scope";
import { traversals } from "@/lib/language/traversals";
import { type WatchedFiles, watchFiles } from "@/lib/language/watched-files";
import { sameValue } from "@/lib/values/compare";
import type { Value } from "@/lib/values/value";
import type { Inputs } from "./lazy-evaluator";
import type { ModuleInstance } from "./scope";

/**
 * What a walk has worked out, kept so that a review need not do so again. It hands out only the values that follow from
 * the inputs alone, and owe nothing to a resource.
 */
export class Workings {
  /** For the walk's expressions to read. */
  readonly files: WatchedFiles;
  readonly #graph: Graph;
  readonly #varying = new Set<GraphNode>();
  readonly #modules = new Map<string, ModuleInstance>();
  readonly #arguments = new Map<string, Map<Expression, Value>>();
  readonly #constants = new Map<GraphNode, Map<Expression, boolean>>();

  constructor(private readonly inputs: Inputs) {
    this.files = watchFiles(inputs.files);
    this.#graph = referenceGraph(inputs.configuration);
    for (const node of this.#graph.values())
      if (usesProvider(node) || node.needs.some((need) => this.#varying.has(need))) this.#varying.add(node);
  }

  noteModule(module: ModuleInstance): void {
    this.#modules.set(module.prefix, module);
  }

  /** The same scope, in which the values of an instance's arguments are noted. */
  noting(key: string, scope: Scope): Scope {
    const noted = new Map<Expression, Value>();
    this.#arguments.set(key, noted);
    return { ...scope, noted };
  }

  /** Of a variable, a local or an output. */
  valueOf({ prefix }: ModuleInstance, node: GraphNode): Value | undefined {
    return this.#varying.has(node) ? undefined : this.#modules.get(prefix)?.values.get(node.name);
  }

  eachArgument(key: string, node: NodeOf<"resource">, take: (written: Expression, value: Value) => void): void {
    this.#arguments.get(key)?.forEach((value, written) => this.#isConstant(node, written) && take(written, value));
  }

  /** Whether the same source would have given the same values at another time, with these inputs. */
  holdFor({ variables, workspace, files }: Inputs): boolean {
    const { configuration } = this.inputs;
    return (
      workspace === this.inputs.workspace &&
      sameEntries(variables, this.inputs.variables, sameValue) &&
      this.files.agreesWith(files) &&
      !this.files.mentions("plantimestamp") &&
      !configuration.sources.some(({ text }) => text.includes("plantimestamp"))
    );
  }

  #isConstant(node: NodeOf<"resource">, written: Expression): boolean {
    return remember(
      remember(this.#constants, node, () => new Map()),
      written,
      () =>
        traversals(written).every(({ root, steps: [step] }) => {
          if (root === "each" || root === "count")
            return this.#isConstant(node, expansionOf(node.resource)!.expression);
          if (root !== "var" && root !== "local") return root === "path" || root === "terraform";
          const named = step?.kind === "attribute" && this.#graph.get(`${node.module.prefix}${root}.${step.name}`);
          return !!named && !this.#varying.has(named);
        }),
    );
  }
}
