import type { Environment } from "@/lib/engine/environment";
import type { Ledger } from "@/lib/engine/recovery/ledger";
import type { Diagnostic } from "@/lib/hcl/diagnostic";
import type { State } from "@/lib/state/state";
import { decodeValue } from "@/lib/values/encoding";
import { asLeftovers, finish } from "./finish";
import { ReleaseNotes } from "./notes";
import { undo } from "./undo";
import type { UndoReport } from "./undo-report";
import type { Decision } from "./watch";

/** What a person asked of an apply that died before it could obey. */
export type Instruction = Decision | "stop";

export type Recovered = Readonly<{
  diagnostics: readonly Diagnostic[];
  /** What takes the place of the state's own. */
  results?: Pick<State, "outputs" | "checks">;
  undone?: UndoReport;
  /** The release had proved itself, and is now complete. */
  isFinished?: boolean;
}>;

/** Completes a watched apply that died in Finish or was kept, and undoes any other. */
export async function recoverRelease(
  environment: Environment,
  ledger: Ledger,
  state: State,
  asked?: Instruction,
): Promise<Recovered> {
  const notes = new ReleaseNotes(ledger);
  if (notes.get("left")) return { diagnostics: [] };
  const finishing = notes.get("finish") ?? (asked === "keep" ? notes.get("watch") : undefined);
  if (!finishing) {
    const release = notes.get("release");
    if (!release || (release.leavesFailure && !asked && !notes.get("undo"))) return { diagnostics: [] };
    const cause = asked === "undo" ? "request" : asked === "stop" ? "stop" : "crash";
    const { report, outputs, diagnostics } = await undo(environment, notes, cause, { state, variables: new Map() });
    return { diagnostics, undone: report, results: { ...state, outputs } };
  }
  const outputs = new Map(finishing.outputs.map(([name, json]) => [name, decodeValue(json)]));
  const diagnostics = asLeftovers(await finish(environment, notes, finishing.batches));
  return { diagnostics, results: { outputs, checks: finishing.checks }, isFinished: true };
}
