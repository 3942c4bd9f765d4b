import type { InstanceAddress } from "@/lib/config/addresses/address";
import type { GraphNode, NodeOf } from "@/lib/config/graph/nodes";
import type { Connection } from "@/lib/engine/execution";
import type { ResourceSchema } from "@/lib/engine/schema/schema";
import type { Span } from "@/lib/hcl/source";
import type { Scope } from "@/lib/language/scope";
import type { Value } from "@/lib/values/value";
import type { FailureReport } from "./conditions";
import type { ModuleInstance } from "./scope";
import type { Workings } from "./workings";

/** One instance of a resource or a data source, with all that it refers to evaluated. */
export type Instance = Readonly<{
  node: NodeOf<"resource">;
  module: ModuleInstance;
  address: InstanceAddress;
  /** The address, printed. */
  key: string;
  scope: Scope;
  connection: Connection;
  schema: ResourceSchema;
}>;

/** What tells validating, planning, applying and looking at state apart. */
export type Purpose = Readonly<{
  phase: Scope["phase"];
  planTime: string;
  /** Without them, every variable of the root module is unknown. */
  variables?: ReadonlyMap<string, Value>;
  variableSpans?: ReadonlyMap<string, Span>;
  failedCondition: FailureReport["severity"];
  /** A walk that changes nothing can go on without the instances of a block whose `count` is unknown. */
  allowsUnknownInstances?: boolean;
  /** Without this, ephemeral resources are unknown. Whoever sets it calls `closeEphemerals` in the end. */
  opensEphemerals?: boolean;
  workings?: Workings;
  /** Gives the value that references to the instance see. It may also throw before it returns. */
  visitInstance(instance: Instance): Promise<Value>;
  visitImport?(node: NodeOf<"import">, module: ModuleInstance): void;
  /** Whether an instance with a concealed key may exist. Without this, all may. */
  allowsConcealedKey?(address: string): boolean;
  /** Called before a node is evaluated, and may refuse it. */
  inspect?(node: GraphNode): void;
}>;
