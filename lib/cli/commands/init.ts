import type { Command } from "@/lib/cli/flags";
import { diskFiles } from "@/lib/cli/folder/disk";
import { hasConfigurationFiles, providers } from "@/lib/cli/folder/environment";
import { installModules } from "@/lib/cli/folder/git-modules";
import { checkBackend } from "@/lib/cli/folder/location";
import { paint, print } from "@/lib/cli/terminal";
import { printDiagnostics } from "@/lib/cli/text/diagnostics";
import { loadConfiguration } from "@/lib/config/load";
import { ProviderError } from "@/lib/engine/provider";
import { fail } from "@/lib/hcl/diagnostic";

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
    "reconfigure",
    "migrate-state",
  ],
  async run(flags) {
    if (!hasConfigurationFiles())
      return print("Plandock initialized in an empty directory!\n\nWrite a .tf file here to begin.");
    if (flags.isOn("get", true)) installModules({ upgrade: flags.isOn("upgrade") });
    const configuration = loadConfiguration(diskFiles);
    if (flags.isOn("backend", true)) checkBackend(configuration.backend);
    if (flags.text("backend-config")) {
      fail(
        undefined,
        "Unsupported option -backend-config",
        'Write the settings in the backend "local" block, or give each command -state=PATH.',
      );
    }

    for (const { source, span } of configuration.modules.flatMap(({ requirements }) => [...requirements.values()])) {
      await providers(source).catch((cause) => {
        if (cause instanceof ProviderError) fail(span, cause.problems[0].summary, cause.problems[0].detail);
        throw cause;
      });
    }
    printDiagnostics(configuration.warnings);
    print(paint(["bold", "green"], "Plandock has been successfully initialized!"));
    print('\nIts providers are built in. Run "plandock plan" to see what would change.');
  },
};
