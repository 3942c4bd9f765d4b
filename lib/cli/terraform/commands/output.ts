import { print, write } from "@/lib/cli/terminal";
import { abort } from "@/lib/cli/terraform/abort";
import type { Command } from "@/lib/cli/terraform/flags";
import { currentState } from "@/lib/cli/terraform/folder/store";
import { byName, outputJson } from "@/lib/cli/terraform/json/values";
import { printDiagnostics } from "@/lib/cli/terraform/text/diagnostics";
import { formatOutputs } from "@/lib/cli/terraform/text/outputs";
import { warning } from "@/lib/hcl/diagnostic";
import { didYouMean } from "@/lib/hcl/suggest";
import { emptyState } from "@/lib/state/state";
import { showValue } from "@/lib/values/describe";
import { withoutFlags } from "@/lib/values/flags";
import { stringifyJson, toJson } from "@/lib/values/json";
import type { Value } from "@/lib/values/value";

function rawText(name: string, value: Value): string {
  if (value.kind === "string") return value.value;
  if ("value" in value) return showValue(value);
  abort(
    "Unsupported value for raw output",
    `-raw prints a string, number or bool, and "${name}" is none of them. Use -json.`,
  );
}

export const output: Command = {
  operands: "[NAME]",
  flags: ["json", "raw", "state"],
  async run(flags, [name]) {
    const [isJson, isRaw] = [flags.isOn("json"), flags.isOn("raw")];
    if (isJson && isRaw) abort("Invalid output format", "Choose either -raw or -json.");
    if (isRaw && !name) abort("Output name required", "-raw prints one output. Give its name.");
    const state = (await currentState(flags)) ?? emptyState("");

    if (state.outputs.size === 0 && !isJson) {
      return printDiagnostics([
        warning(
          undefined,
          "No outputs found",
          "The state has no outputs. Declare one with an output block, and apply.",
        ),
      ]);
    }
    if (!name) return print(isJson ? stringifyJson(byName(state.outputs, outputJson), 2) : formatOutputs(state));
    const found = state.outputs.get(name);
    if (!found)
      abort(`Output "${name}" not found`, `If it is new, apply first.${didYouMean(name, state.outputs.keys())}`);
    const value = withoutFlags(found);
    write(isRaw ? rawText(name, value) : `${isJson ? stringifyJson(toJson(value)) : showValue(value)}\n`);
  },
};
