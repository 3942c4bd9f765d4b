import type { DiagnosticView } from "@/lib/review/location";
import type { Path } from "@/lib/values/value";
import type { EncodedState, NewRecord, NewState } from "./state";

export type OldRun = Readonly<{
  /** What it wrote, or else what it was planned against. */
  state: EncodedState;
  /** What it was planned against, if it wrote a version. */
  before?: EncodedState;
  encodedVariables?: string;
  /** What the copies of `state` hide, by record key or `output.NAME`. */
  masked: ReadonlyMap<string, readonly Path[]>;
}>;

export type Remade = Readonly<{
  records: readonly Pick<NewRecord, "full" | "redacted">[];
  outputs?: NewState["outputs"];
  secrets: readonly string[];
  secretVariables: readonly string[];
  diagnostics: readonly DiagnosticView[];
}>;
