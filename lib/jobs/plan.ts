import type { FileSet } from "@/lib/config/load/file-kinds";
import type { NamedCommit } from "@/lib/review/causes/commits";
import type { Summary } from "@/lib/review/diff/changes";
import type { Finding } from "@/lib/review/findings/finding";
import type { Rejections } from "@/lib/review/findings/reverted-before";
import type { Artifacts } from "@/lib/review/images/artifacts";
import type { DiagnosticView } from "@/lib/review/location";
import type { Outlook } from "@/lib/review/outlook";
import type { PlanSummary } from "@/lib/review/summary/summary";
import type { VariableView } from "@/lib/review/variables";
import type { RunHost } from "./hosts";
import type { SourceRead } from "./shared-outputs";

/** What an apply was made from. `files` is absent where they are those of the run being planned. */
export type EarlierRun = Readonly<{ id: string; root: string; files?: FileSet; encodedVariables: string }>;

/**
 * The last apply of the whole configuration stands for every object that none of the `partial` ones since has written.
 * It does not for one that no run wrote, if the state `wasEdited` after it.
 */
export type EarlierRuns = Readonly<{
  whole?: EarlierRun;
  partial: readonly EarlierRun[];
  wasEdited: boolean;
  /** Those that have changed the files since the last apply. */
  commits: readonly NamedCommit[];
  rejections: Rejections;
}>;

/** `masked` is a MaskedPlan as JSON. */
export type StoredExternalPlan = Readonly<{ masked: Buffer; files: FileSet; root: string }>;

/** What a run keeps of its review. The words are stored so that a list of runs opens no review. */
export type PackedReview = Readonly<{
  reviewJson: Buffer;
  summary: Summary & Readonly<{ words: PlanSummary }>;
  findings: readonly Finding[];
}>;

export type PlanResult = Readonly<{
  diagnostics: readonly DiagnosticView[];
  variables: readonly VariableView[];
  hosts?: readonly RunHost[];
  reads?: readonly SourceRead[];
  plan?: PackedReview &
    Readonly<{
      /** What an apply reads. An external plan, a state edit and a plan with nothing to apply have none. */
      encoded?: Buffer;
      /** The variables outlast `encoded`, for later plans to find their causes by. */
      encodedVariables?: string;
      applyable: boolean;
      /** That of the rules that were asked. */
      policyHash?: string;
      /** The changes outlast `encoded` too, for a while, so that a new rule can be tried on them. */
      packedChanges?: Uint8Array;
      /** Absent where no object would be changed. */
      outlook?: Outlook;
      artifacts?: Artifacts;
    }>;
}>;

/** The addresses at which a plan takes existing objects into state. Its apply `claims` them. */
export type Takeovers = Readonly<{ encoded: Buffer; addresses: readonly string[]; claims: boolean }>;
