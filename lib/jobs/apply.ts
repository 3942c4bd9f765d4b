import type { Instruction } from "@/lib/engine/release/recover";
import type { UndoReport } from "@/lib/engine/release/undo-report";
import type { Finding } from "@/lib/review/findings/finding";
import type { DiagnosticView } from "@/lib/review/location";
import type { Exception } from "@/lib/review/policies/exceptions";
import type { SourceRead } from "./shared-outputs";
import type { RunSnapshots } from "./snapshots";
import type { NewState } from "./state";

export type ApprovedPlan = Readonly<{
  runId: string;
  encoded: Buffer;
  findings: readonly Finding[];
  /** Those in force as the apply starts. */
  exceptions?: readonly Exception[];
  snapshots: RunSnapshots;
  /** For settling a dead apply. */
  asked?: Instruction;
}>;

/** `state` is absent when nothing was done. `stopped` says that a cancel or a shutdown left steps undone. */
export type ApplyResult = Readonly<{
  diagnostics: readonly DiagnosticView[];
  state?: NewState;
  openIntents?: readonly string[];
  /** The shared outputs that were read only now. */
  reads?: readonly SourceRead[];
  stopped?: boolean;
  /** Why nothing was done: the host, or a shared output, is no longer as the approvers saw it, or a rule now blocks the plan. */
  stale?: string;
  undo?: UndoReport;
  /** A dead apply had passed its watch, and has been completed. */
  isFinished?: boolean;
}>;
