import type { GraphNode } from "@/lib/config/graph/nodes";
import type { Execution } from "@/lib/engine/execution";
import type { ResourceChange } from "@/lib/engine/plan/changes";
import type { Retirement } from "@/lib/engine/provider";
import type { Intent, Ledger } from "@/lib/engine/recovery/ledger";
import type { ReleaseNotes } from "@/lib/engine/release/notes";
import type { Walk } from "@/lib/engine/walk/walk";
import { recordKey, type StateRecord } from "@/lib/state/state";

/** What any change to an object needs, in an apply or in its undo. */
export type Changing = Readonly<{
  execution: Execution;
  ledger: Ledger;
  /** What dead applies left open. */
  earlier: readonly Intent[];
  /** By the key that it had: each old object that has made way for a new one, or was set aside. */
  deposed: Map<string, StateRecord>;
}>;

/** An apply under way. The maps and sets are by the `recordKey` that a change has in the plan. */
export type Applying = Changing &
  Readonly<{
    walk: Walk;
    /** Has the providers as they were configured before the apply, which is where the old objects are. */
    before: Walk;
    changes: ReadonlyMap<string, ResourceChange>;
    createdFirst: ReadonlySet<GraphNode>;
    runId: string;
    beforeStep?(change: ResourceChange): Promise<void>;
    afterStep?(change: ResourceChange): void;
    afterSetAside?(change: ResourceChange): Promise<void>;
    /** The creates, updates and reads that have succeeded. */
    done: Set<string>;
    notes: ReleaseNotes;
    /** An object that has none is deleted where Terraform would. */
    retirements: ReadonlyMap<string, Retirement>;
    /** The objects that are out of use, and wait for Finish to delete them. */
    retired: Set<string>;
  }>;

/** Records a new object, deposing the old one if that is still there. */
export function putCreated({ ledger, deposed }: Changing, record: StateRecord): void {
  const old = ledger.putBeside(record);
  if (old) deposed.set(recordKey(record), old);
}
