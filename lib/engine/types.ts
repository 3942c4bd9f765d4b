import type { Diagnostic } from "@/lib/hcl/diagnostic";
import type { CheckResult, State } from "@/lib/state/state";
import type { Path, Value } from "@/lib/values/value";
import type { OutputChange, ResourceChange } from "./plan/changes";
import type { Condition } from "./release/condition";
import type { Wellness } from "./release/wellness";

/** Instances by their keys, and root outputs by their names. */
export type PlanScope = Readonly<{ instances: readonly string[]; outputs: readonly string[] }>;

export type PlanOptions = Readonly<{
  mode: "normal" | "destroy" | "refresh-only";
  refresh: boolean;
  /** Addresses, as typed. */
  targets: readonly string[];
  excludes: readonly string[];
  replaces: readonly string[];
  /** The keys of objects that are made anew to take back their own data. `prevent_destroy` does not forbid that. */
  restores?: readonly string[];
  /** The plan covers only what state has, as state has it. Whatever else the files ask for stays unapplied. */
  keepsToState?: boolean;
  /** What such a plan has found that it covers. */
  scope?: PlanScope;
  /** For files that were applied before: an `import` block whose object has since gone is passed over. */
  skipsGoneImports?: boolean;
}>;

/** Part of an apply: a declaration of the configuration, or the deletes of one block. It waits for the stages in `after`. */
export type Stage = Readonly<{
  name: string;
  after: readonly string[];
  /** The `recordKey`s that it deletes, as they are in the plan. */
  deletes?: readonly string[];
  /** For an instance that uses others of its own block, the `recordKey`s of those that it waits for. */
  turns?: Readonly<Record<string, readonly string[]>>;
}>;

export type Plan = Readonly<{
  options: PlanOptions;
  variables: ReadonlyMap<string, Value>;
  /** The ephemeral variables that were given a value. A saved plan lacks them, so they must be put back in `variables`. */
  ephemeralVariables: readonly string[];
  /** The state that was planned against, refreshed and with its moves made. Its serial is unchanged. */
  priorState: State;
  /** The keys at which `priorState` differs from the stored state. */
  revisedKeys: readonly string[];
  /** Every instance in scope, no-ops included, in address order. */
  changes: readonly ResourceChange[];
  /** What the refresh found changed or gone. In a refresh-only plan, what has only moved is here too, as a no-op. */
  drift: readonly ResourceChange[];
  /** The attributes, by block address, that feed a change. Drift elsewhere is of no consequence to this plan. */
  relevantAttributes: readonly Readonly<{ block: string; path: Path }>[];
  outputs: readonly OutputChange[];
  checks: readonly CheckResult[];
  order: readonly Stage[];
  /** False when applying would write nothing. A move or a changed output makes it true. */
  applyable: boolean;
  timestamp: string;
}>;

/**
 * `key` is a `recordKey`. A replacement is a create and a delete. An undo's steps are "remove" and "restore". The last
 * three are an ephemeral resource's, and have its address.
 */
export type Step = Readonly<{
  key: string;
  action:
    | "create"
    | "update"
    | "delete"
    | "read"
    | "refresh"
    | "import"
    | "set-aside"
    | "remove"
    | "restore"
    | "open"
    | "renew"
    | "close";
}>;

export type ApplyStage = "prepare" | "change" | "watch" | "finish" | "undo";

export type EngineEvent =
  | Readonly<{ kind: "started"; step: Step; id?: string }>
  | Readonly<{ kind: "progress"; step?: Step; message: string; log?: string }>
  | Readonly<{ kind: "done"; step: Step; id?: string }>
  | Readonly<{ kind: "failed"; step: Step; diagnostics: readonly Diagnostic[] }>
  /** With the watch come the outputs that the release will have if it is kept, and whether it has anything to go back to. */
  | Readonly<{ kind: "stage"; stage: ApplyStage; outputs?: State["outputs"]; canUndo?: boolean }>
  /** Of a watched object, whenever it changes. `secondsLeft` is for one that runs steadily. */
  | Readonly<{
      kind: "condition";
      key: string;
      status: Condition["status"];
      verdict: Wellness["verdict"];
      secondsLeft?: number;
    }>;

/** Where an apply records its intents and results. Entries are single lines of text that only the engine reads. */
export type Journal = Readonly<{
  /** Resolves once the entry is durable. A rejection stops the apply before it does anything more. */
  append(entry: string): Promise<void>;
}>;
