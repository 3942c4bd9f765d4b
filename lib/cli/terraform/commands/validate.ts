import { paint, print } from "@/lib/cli/terminal";
import type { Command, Flags } from "@/lib/cli/terraform/flags";
import { folderEnvironment } from "@/lib/cli/terraform/folder/environment";
import { diagnosticJson } from "@/lib/cli/terraform/json/diagnostics";
import { printDiagnostics } from "@/lib/cli/terraform/text/diagnostics";
import { validate as validateConfiguration } from "@/lib/engine/validate";
import { type Diagnostic, DiagnosticError } from "@/lib/hcl/diagnostic";
import { stringifyJson } from "@/lib/values/json";

async function findProblems(flags: Flags): Promise<readonly Diagnostic[]> {
  try {
    return await validateConfiguration(folderEnvironment(flags));
  } catch (cause) {
    if (cause instanceof DiagnosticError) return cause.diagnostics;
    throw cause;
  }
}

export const validate: Command = {
  flags: ["json"],
  async run(flags) {
    const diagnostics = await findProblems(flags);
    const errors = diagnostics.filter(({ severity }) => severity === "error").length;
    const warnings = diagnostics.length - errors;
    if (flags.isOn("json")) {
      const counts = { valid: errors === 0, error_count: errors, warning_count: warnings };
      print(stringifyJson({ format_version: "1.0", ...counts, diagnostics: diagnostics.map(diagnosticJson) }, 2));
    } else {
      printDiagnostics(diagnostics);
      const reservation = warnings > 0 ? ", but there were some validation warnings as shown above" : "";
      if (errors === 0) print(`${paint(["bold", "green"], "Success!")} The configuration is valid${reservation}.\n`);
    }
    return errors > 0 ? 1 : 0;
  },
};
