import type { GraphNode } from "@/lib/config/graph/nodes";
import type { Execution } from "@/lib/engine/execution";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import type { Intent, Ledger } from "@/lib/engine/recovery/ledger";
import type { Walk } from "@/lib/engine/walk/walk";
import { recordKey, type StateRecord } from "@/lib/state/state";

/** An apply under way. The maps and sets are by the `recordKey` that a change has in the plan. */
export type Applying = Readonly<{
  execution: Execution;
  walk: Walk;
  ledger: Ledger;
  changes: ReadonlyMap<string, ResourceChange>;
  createdFirst: ReadonlySet<GraphNode>;
  runId?: string;
  /** What dead applies left open. */
  earlier: readonly Intent[];
  beforeStep?(change: ResourceChange): Promise<void>;
  /** The creates, updates and reads that have succeeded. */
  done: Set<string>;
  /** The old object of each replacement that has made its new one first. */
  deposed: Map<string, StateRecord>;
}>;

/** Records a new object, deposing the old one if that is still there. */
export function putCreated({ ledger, deposed }: Applying, record: StateRecord): void {
  const old = ledger.putBeside(record);
  if (old) deposed.set(recordKey(record), old);
}
