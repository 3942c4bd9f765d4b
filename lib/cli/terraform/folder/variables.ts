import { ask } from "@/lib/cli/terminal";
import { abort } from "@/lib/cli/terraform/abort";
import type { Flags } from "@/lib/cli/terraform/flags";
import { autoVariableFiles } from "@/lib/config/load/file-kinds";
import { missingVariables, readVariableFile, type VariableInput } from "@/lib/config/load/variables";
import type { Configuration } from "@/lib/config/module";
import { diskFiles } from "./disk";

function fromFlag(assignment: string): VariableInput {
  const [, name, text] = /^([^=]*)=(.*)$/s.exec(assignment) ?? [];
  if (!name || /\s/.test(name)) {
    abort("Invalid -var option", "Write it as -var NAME=VALUE, with no space in or after the name.");
  }
  return { name, text, origin: "flag", source: "-var" };
}

export const flagInputs = (flags: Flags): VariableInput[] =>
  flags.given.flatMap(({ name, value }) => {
    if (name === "var") return [fromFlag(value)];
    return name === "var-file" ? readVariableFile(diskFiles, value) : [];
  });

/** Lowest precedence first: the environment, the files that load by themselves, then the flags in their order. */
export function variableInputs(flags: Flags): VariableInput[] {
  const environment = Object.entries(process.env).flatMap(([source, text = ""]): VariableInput[] =>
    source.startsWith("TF_VAR_") ? [{ name: source.slice("TF_VAR_".length), text, origin: "environment", source }] : [],
  );
  const files = autoVariableFiles(diskFiles).flatMap((path) => readVariableFile(diskFiles, path));
  return [...environment, ...files, ...flagInputs(flags)];
}

export const mayAsk = (flags: Flags): boolean =>
  !flags.isOn("json") && flags.isOn("input", !/^(0|false)$/i.test(process.env.TF_INPUT ?? ""));

/** The inputs, and an answer for each required variable that they leave out. */
export async function askForVariables(flags: Flags, configuration: Configuration): Promise<VariableInput[]> {
  const inputs = variableInputs(flags);
  const missing = mayAsk(flags) ? [...missingVariables(configuration, inputs)] : [];
  for (const { name, description, sensitive } of missing.sort((one, other) => (one.name < other.name ? -1 : 1))) {
    const text = await ask(`var.${name}`, description ?? "", { secret: sensitive });
    if (text === undefined) break;
    inputs.push({ name, text, origin: "flag", source: "the prompt" });
  }
  return inputs;
}
