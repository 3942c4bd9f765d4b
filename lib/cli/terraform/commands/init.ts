import { paint, print } from "@/lib/cli/terminal";
import { abort } from "@/lib/cli/terraform/abort";
import type { Command, Flags } from "@/lib/cli/terraform/flags";
import { diskFiles } from "@/lib/cli/terraform/folder/disk";
import { hasConfigurationFiles } from "@/lib/cli/terraform/folder/environment";
import { checkBackend, currentWorkspace, StateLocation } from "@/lib/cli/terraform/folder/location";
import { installModules, warnOfMissingCliConfig } from "@/lib/cli/terraform/folder/modules";
import { readState } from "@/lib/cli/terraform/folder/state-file";
import { printDiagnostics } from "@/lib/cli/terraform/text/diagnostics";
import { parseProviderAddress } from "@/lib/config/addresses/provider-source";
import { loadConfiguration } from "@/lib/config/load/load";
import { type Need, requiredProviders } from "@/lib/config/load/required-providers";
import type { Configuration } from "@/lib/config/module";
import { isBuiltin } from "@/lib/providers/registry";

/** What is only in state still needs its plugin, to be destroyed. */
function neededPlugins(flags: Flags, configuration: Configuration): Map<string, Need> {
  const needs = requiredProviders(configuration);
  const state = flags.isOn("backend", true)
    ? readState(new StateLocation(configuration.backend).path(currentWorkspace()))
    : undefined;
  for (const provider of new Set(Array.from(state?.records.values() ?? [], ({ provider }) => provider))) {
    const { source } = parseProviderAddress(provider);
    if (!needs.has(source)) needs.set(source, { pins: [] });
  }
  return new Map([...needs].filter(([source]) => !isBuiltin(source)));
}

export const init: Command = {
  flags: [
    "backend",
    "backend-config",
    "get",
    "upgrade",
    "input",
    "lock",
    "lock-timeout",
    "lockfile",
    "plugin-dir",
    "reconfigure",
    "migrate-state",
  ],
  async run(flags) {
    const [upgrade, mode] = [flags.isOn("upgrade"), flags.text("lockfile")];
    if (mode && mode !== "readonly") abort("Invalid -lockfile option", 'The only mode is "readonly".');
    if (mode && upgrade)
      abort("Incompatible options", "-upgrade changes the lock file, and -lockfile=readonly forbids that.");
    if (!hasConfigurationFiles())
      return print("Plandock initialized in an empty directory!\n\nWrite a .tf file here to begin.");
    warnOfMissingCliConfig();
    if (flags.isOn("get", true)) await installModules({ upgrade });
    const configuration = loadConfiguration(diskFiles);
    if (flags.isOn("backend", true)) checkBackend(configuration.backend);
    if (flags.text("backend-config")) {
      abort(
        "Unsupported option -backend-config",
        'Write the settings in the backend "local" block, or give each command -state=PATH.',
      );
    }

    const needs = neededPlugins(flags, configuration);
    if (needs.size > 0) {
      const { installPlugins } = await import("@/lib/cli/terraform/folder/install/plugins");
      await installPlugins(needs, { upgrade, isReadOnly: Boolean(mode), folders: flags.all("plugin-dir") });
      print();
    }
    printDiagnostics(configuration.warnings);
    print(paint(["bold", "green"], "Plandock has been successfully initialized!"));
    print(`\n${needs.size > 0 ? "" : "Its providers are built in. "}Run "plandock plan" to see what would change.`);
  },
};
