import type { Diagnostic } from "@/lib/hcl/diagnostic";
import type { State } from "@/lib/state/state";
import type { Value } from "@/lib/values/value";
import type { OutputChange, ResourceChange } from "./changes";

export type PlanOptions = Readonly<{
  mode: "normal" | "destroy" | "refresh-only";
  refresh: boolean;
  /** Addresses, as typed. */
  targets: readonly string[];
  excludes: readonly string[];
  replaces: readonly string[];
}>;

export type Plan = Readonly<{
  options: PlanOptions;
  variables: ReadonlyMap<string, Value>;
  /** The state that was planned against, refreshed and with its moves made. Its serial is unchanged. */
  priorState: State;
  /** Every instance in scope, no-ops included, in address order. */
  changes: readonly ResourceChange[];
  /** What the refresh found changed or gone. */
  drift: readonly ResourceChange[];
  outputs: readonly OutputChange[];
  /** False when applying would write nothing. A move or a changed output makes it true. */
  applyable: boolean;
  timestamp: string;
}>;

/** `key` is a `recordKey`. A replacement is two steps. */
export type Step = Readonly<{ key: string; action: "create" | "update" | "delete" | "read" | "refresh" | "import" }>;

export type EngineEvent =
  | Readonly<{ kind: "started"; step: Step; id?: string }>
  | Readonly<{ kind: "progress"; step?: Step; message: string }>
  | Readonly<{ kind: "done"; step: Step; id?: string }>
  | Readonly<{ kind: "failed"; step: Step; diagnostics: readonly Diagnostic[] }>;

/** Where an apply records its intents and results. Entries are single lines of text that only the engine reads. */
export type Journal = Readonly<{
  /** Resolves once the entry is durable. A rejection stops the apply before it does anything more. */
  append(entry: string): Promise<void>;
}>;
