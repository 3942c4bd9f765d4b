import { createInterface } from "node:readline";
import { flush, print } from "@/lib/cli/terminal";
import type { Command } from "@/lib/cli/terraform/flags";
import { folderEnvironment } from "@/lib/cli/terraform/folder/environment";
import { StateLocation } from "@/lib/cli/terraform/folder/location";
import { readState } from "@/lib/cli/terraform/folder/state-file";
import { variableInputs } from "@/lib/cli/terraform/folder/variables";
import { printDiagnostics } from "@/lib/cli/terraform/text/diagnostics";
import { missingVariables, resolveVariables, type VariableInput } from "@/lib/config/load/variables";
import { evaluateInState } from "@/lib/engine/inspect";
import { DiagnosticError } from "@/lib/hcl/diagnostic";
import { parseExpression } from "@/lib/hcl/parser";
import { consoleAnswer } from "@/lib/language/console";
import { emptyState } from "@/lib/state/state";
import { unknown } from "@/lib/values/value";

const help = 'Type an expression, such as var.name or cidrhost("10.0.0.0/24", 5), to see its value. Leave with "exit".';

/** Whether an expression goes on in the next line, because a bracket is open. */
function isUnfinished(text: string): boolean {
  const code = text.replace(/"(?:\\.|[^"\\])*"|(#|\/\/).*/g, "");
  return code.split(/[([{]/).length > code.split(/[)\]}]/).length;
}

export const evaluateLines: Command = {
  flags: ["var", "var-file", "state"],
  async run(flags) {
    const environment = folderEnvironment(flags);
    const { configuration } = environment;
    const state = readState(flags.text("state") ?? new StateLocation(configuration.backend).path()) ?? emptyState("");
    const inputs = variableInputs(flags);
    const unset = missingVariables(configuration, inputs).map(({ name, type }): VariableInput => ({
      name,
      value: unknown(type),
      origin: "flag",
      source: "the console",
    }));
    const variables = resolveVariables(configuration, [...inputs, ...unset]).values;

    async function answer(text: string): Promise<string> {
      if (!text.trim()) return "";
      if (text.trim() === "help") return help;
      const expression = parseExpression({ name: "<console-input>", text });
      return consoleAnswer(expression, (part) => evaluateInState(environment, { state, variables }, part));
    }

    const isInteractive = process.stdin.isTTY;
    const lines = createInterface({
      input: process.stdin,
      output: isInteractive ? process.stdout : undefined,
      prompt: "> ",
    });
    let [pending, last] = ["", ""];
    if (isInteractive) lines.prompt();
    for await (const line of lines) {
      if (line.trim() === "exit") break;
      pending += line;
      if (!isInteractive) last = await answer(pending);
      else if (isUnfinished(pending)) {
        pending += "\n";
        continue;
      } else {
        await answer(pending).then(print, (cause) => {
          if (!(cause instanceof DiagnosticError)) throw cause;
          printDiagnostics(cause.diagnostics);
        });
        flush();
        lines.prompt();
      }
      pending = "";
    }
    lines.close();
    // From a pipe, Terraform prints the last result only.
    if (!isInteractive) print(last);
  },
};
