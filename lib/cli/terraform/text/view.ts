import { paint, print } from "@/lib/cli/terminal";
import type { Flags } from "@/lib/cli/terraform/flags";
import { trackProgress } from "@/lib/cli/terraform/progress";
import { applySummary } from "@/lib/cli/terraform/resources";
import type { View } from "@/lib/cli/terraform/view";
import { printDiagnostics } from "./diagnostics";
import { formatOutputs } from "./outputs";
import { printPlan } from "./plan";

export const textView = (flags: Flags): View => ({
  event: trackProgress(({ kind, step, line }) => {
    if (kind === "failed" || (kind === "done" && step?.action === "refresh")) return;
    print(kind === "progress" ? line : paint("bold", line));
  }),
  diagnostics: (diagnostics) => printDiagnostics(diagnostics, { compact: flags.isOn("compact-warnings") }),
  plan: printPlan,
  applying() {},
  applied(done, state, isDestroy) {
    print(paint(["bold", "green"], `\n${applySummary(done, isDestroy)}`));
    if (state.outputs.size > 0) print(`${paint(["bold", "green"], "\nOutputs:")}\n\n${formatOutputs(state)}`);
  },
});
