import type { Plan } from "@/lib/engine/types";
import type { StateRecord } from "@/lib/state/state";

/** What a review reads. The engine's Plan is one; a state edit and an external plan give no more than they have. */
export type ChangeSet = Pick<Plan, "changes" | "drift" | "outputs"> &
  Partial<Pick<Plan, "options" | "order">> &
  Readonly<{ priorState: { records: ReadonlyMap<string, Pick<StateRecord, "address" | "dependencies">> } }>;
