import type { Environment } from "@/lib/engine/environment";
import type { Ledger } from "@/lib/engine/recovery/ledger";
import type { Diagnostic } from "@/lib/hcl/diagnostic";
import type { State } from "@/lib/state/state";
import { decodeValue } from "@/lib/values/encoding";
import { asLeftovers, finish } from "./finish";
import { ReleaseNotes } from "./notes";
import { outputsAfterUndo, undo } from "./undo";
import type { UndoReport } from "./undo-report";

export type Recovered = Readonly<{
  diagnostics: readonly Diagnostic[];
  /** What takes the place of the state's own. */
  results?: Pick<State, "outputs" | "checks">;
  undone?: UndoReport;
  /** The release had proved itself, and is now complete. */
  isFinished?: boolean;
}>;

/** Completes a watched apply that died in Finish, and undoes one that died before. */
export async function recoverRelease(environment: Environment, ledger: Ledger, state: State): Promise<Recovered> {
  const notes = new ReleaseNotes(ledger);
  const [release, finishing] = [notes.get("release"), notes.get("finish")];
  if (!release || notes.get("left") || (release.leavesFailure && !finishing && !notes.get("undo")))
    return { diagnostics: [] };
  if (!finishing) {
    const { report, diagnostics } = await undo(environment, notes, "crash");
    return { diagnostics, undone: report, results: { ...state, outputs: outputsAfterUndo(notes, state.outputs) } };
  }
  const outputs = new Map(finishing.outputs.map(([name, json]) => [name, decodeValue(json)]));
  const diagnostics = asLeftovers(await finish(environment, notes, finishing.batches));
  return { diagnostics, results: { outputs, checks: finishing.checks }, isFinished: true };
}
