import type { PlanOptions } from "@/lib/engine/types";
import type { VariableType } from "@/lib/review/variables";
import type { RunModules } from "./modules";
import type { SnapshotScope } from "./snapshots";

/** Without `snapshots`, a run takes them of the volumes that it erases. `pulls` are tags to pull though the host has them. */
export type RunOptions = Omit<PlanOptions, "restores" | "scope" | "skipsGoneImports"> &
  Readonly<{ snapshots?: SnapshotScope; pulls?: readonly string[] }>;

export type RunVariable = Readonly<{
  name: string;
  type?: VariableType;
  text: string;
  /** The number of the earlier run that it was given to. */ fromRun?: number;
  /** The number of the run whose files a revert brought back under this value. */ keptOverRun?: number;
  /** A promotion brought it from the workspace before. */ isPromoted?: boolean;
}>;

/** What a run's author chose to plan. */
export type RunInputs = Readonly<{
  workspaceId: string;
  uploadId: string;
  root: string;
  varFiles: readonly string[];
  variables: readonly RunVariable[];
  /** Variables that were once secret, and stay so whatever the upload declares. */
  sensitiveNames: readonly string[];
  /** Variables that some run's files made secret. They stay concealed, which changes no plan. */
  concealedNames: readonly string[];
  modules?: RunModules;
}>;

export type WorkspaceVariable = Readonly<{
  name: string;
  type: VariableType;
  text: string;
  sensitive: boolean;
  /** The name of the variable set that gives it, unless it is the workspace's own. */ set?: string;
}>;
