import { providerBlockAddress } from "@/lib/config/addresses/provider-source";
import type {
  Check,
  Ephemeral,
  Import,
  ModuleCall,
  ModuleTree,
  Output,
  ProviderBlock,
  Resource,
  Variable,
} from "@/lib/config/module";
import type { Attribute, Expression } from "@/lib/hcl/ast";
import type { Diagnostic } from "@/lib/hcl/diagnostic";
import type { Span } from "@/lib/hcl/source";
import type { PassedKey } from "./provider-resolution";
import type { Reference } from "./references";

export type Subject = Readonly<
  | { kind: "variable"; variable: Variable; argument?: Expression }
  | { kind: "local"; local: Attribute }
  | { kind: "output"; output: Output }
  | { kind: "resource"; resource: Resource; provider: string; passedKey?: PassedKey }
  | { kind: "ephemeral"; resource: Ephemeral; provider: string; passedKey?: PassedKey }
  | { kind: "provider"; source: string; block?: ProviderBlock }
  | { kind: "check"; check: Check }
  | { kind: "import"; import: Import }
  // A module's declarations lie between these two: one works out its instances, the other waits for all of it.
  | { kind: "module"; call: ModuleCall; child: ModuleTree }
  | { kind: "module-end" }
>;

/** One declaration, for all instances of its module. */
export type GraphNode = Subject &
  Readonly<{
    address: string;
    /** The address within its module. */
    name: string;
    module: ModuleTree;
    span: Span;
    references: Reference[];
    /** The references in a variable's argument, which is written in the calling module. */
    argumentReferences: Reference[];
    /** The references in `depends_on`, which order and give no value. */
    orderings: Reference[];
    needs: GraphNode[];
    /** Held back until the node is reached, so that only the first mistake along a chain is reported. */
    problems: Diagnostic[];
    /** Terraform lets these pass validation and refuses to plan. */
    planProblems: Diagnostic[];
  }>;

export type NodeOf<Kind extends Subject["kind"]> = Extract<GraphNode, { kind: Kind }>;

export const usesProvider = (node: GraphNode): node is NodeOf<"resource" | "ephemeral"> =>
  node.kind === "resource" || node.kind === "ephemeral";

/** By address, each node after those that it needs. */
export type Graph = ReadonlyMap<string, GraphNode>;

/** The address of the node that a reference made in `module` waits for. */
export function targetOf({ name, output }: Reference, { prefix }: ModuleTree): string {
  if (!name.startsWith("module.")) return prefix + name;
  return output === undefined ? endOf(`${prefix}${name}`) : `${prefix}${name}.output.${output}`;
}

/** The node of a provider, by the address that a record or a change has. */
export const providerNode = (graph: Graph, address: string): GraphNode | undefined =>
  graph.get(providerBlockAddress(address));

export const endOf = (call: string): string => `${call} (close)`;
