import type { Flags } from "@/lib/cli/flags";
import { configurationFiles } from "@/lib/config/folder";
import { loadConfiguration } from "@/lib/config/load";
import type { Configuration } from "@/lib/config/module";
import type { Environment } from "@/lib/engine/environment";
import { fail } from "@/lib/hcl/diagnostic";
import { localDockerAccess } from "@/lib/providers/docker/local-access";
import { builtinProviders } from "@/lib/providers/registry";
import { diskFiles, evaluationFiles } from "./disk";
import { currentWorkspace } from "./location";

export const providers = builtinProviders({ docker: localDockerAccess, localFiles: true });

export const hasConfigurationFiles = (): boolean => configurationFiles(diskFiles, ".").length > 0;

/** The world as the engine sees it from the current folder. */
export function folderEnvironment(
  flags: Flags,
  configuration: Configuration = loadConfiguration(diskFiles),
): Environment {
  const parallelism = Number(flags.text("parallelism") ?? 10);
  if (!Number.isInteger(parallelism) || parallelism < 1) {
    fail(undefined, "Invalid parallelism value", "-parallelism takes a whole number of 1 or more.");
  }
  return {
    configuration,
    files: evaluationFiles,
    providers,
    workspace: currentWorkspace(),
    parallelism,
    runCommand: async (command) => (await import("./run-command")).runCommand(command),
  };
}
