import type { EngineEvent, Plan } from "@/lib/engine/types";
import { type Diagnostic, DiagnosticError } from "@/lib/hcl/diagnostic";
import type { State } from "@/lib/state/state";
import type { Flags } from "./flags";
import type { Tally } from "./resources";

/** How a plan or an apply is reported: as text, or as a stream of JSON messages. */
export type View = Readonly<{
  event(event: EngineEvent): void;
  diagnostics(diagnostics: readonly Diagnostic[]): void;
  plan(plan: Plan): Promise<void>;
  applying(plan: Plan): void;
  applied(done: Tally, state: State, isDestroy: boolean): void;
}>;

export async function withView(flags: Flags, work: (view: View) => Promise<number>): Promise<number> {
  const view = flags.isOn("json")
    ? (await import("./json/stream")).jsonView()
    : (await import("./text/view")).textView(flags);
  try {
    return await work(view);
  } catch (cause) {
    if (!(cause instanceof DiagnosticError)) throw cause;
    view.diagnostics(cause.diagnostics);
    return 1;
  }
}
