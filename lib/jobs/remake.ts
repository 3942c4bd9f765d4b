import type { DiagnosticView } from "@/lib/review/location";
import type { Path } from "@/lib/values/value";
import type { EncodedState, NewRecord, NewState } from "./state";

export type OldRun = Readonly<{
  /** The state that the run wrote, or else the one that it was planned against. */
  state: EncodedState;
  /** The state that the run was planned against, if it wrote a version. */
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
