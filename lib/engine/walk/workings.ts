import { pairCache, sameEntries } from "@/lib/collections/maps";
import { referenceGraph } from "@/lib/config/graph/graph";
import { type GraphNode, type NodeOf, usesProvider } from "@/lib/config/graph/nodes";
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
  readonly #modules = new Map<string, ModuleInstance>();
  readonly #arguments = new Map<string, Map<Expression, Value>>();
  readonly #constants = pairCache<boolean>();
  #varying?: Set<GraphNode>;

  constructor(private readonly inputs: Inputs) {
    this.files = watchFiles(inputs.files);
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
    return this.#varies(node) ? undefined : this.#modules.get(prefix)?.values.get(node.name);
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

  #varies(node: GraphNode): boolean {
    if (!this.#varying) {
      const varying = (this.#varying = new Set());
      for (const one of referenceGraph(this.inputs.configuration).values())
        if (usesProvider(one) || one.needs.some((need) => varying.has(need))) varying.add(one);
    }
    return this.#varying.has(node);
  }

  #isConstant(node: NodeOf<"resource">, written: Expression): boolean {
    return this.#constants(node, written, () =>
      traversals(written).every(({ root, steps: [step] }) => {
        if (root === "each" || root === "count") return this.#isConstant(node, expansionOf(node.resource)!.expression);
        if (root !== "var" && root !== "local") return root === "path" || root === "terraform";
        const named =
          step?.kind === "attribute" &&
          referenceGraph(this.inputs.configuration).get(`${node.module.prefix}${root}.${step.name}`);
        return !!named && !this.#varies(named);
      }),
    );
  }
}
