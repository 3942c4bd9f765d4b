import { abort } from "@/lib/cli/terraform/abort";
import type { Flags } from "@/lib/cli/terraform/flags";
import { parseProviderAddress } from "@/lib/config/addresses/provider-source";
import { configurationFiles } from "@/lib/config/load/folder";
import { loadConfiguration } from "@/lib/config/load/load";
import type { Configuration } from "@/lib/config/module";
import type { Environment } from "@/lib/engine/environment";
import type { ProviderFactory } from "@/lib/engine/provider";
import type { Plan } from "@/lib/engine/types";
import { builtinProviders, isBuiltin } from "@/lib/providers/registry";
import { diskFiles, evaluationFiles } from "./disk";
import { currentWorkspace } from "./location";

/** Loaded only for a provider that is not built in. */
let plugins: typeof import("./plugins") | undefined;

const providersOf = (configuration?: Configuration): ProviderFactory =>
  builtinProviders({
    docker: "local",
    localFiles: true,
    plugins: async (source) => (plugins ??= await import("./plugins")).installedProvider(source, configuration),
  });

export const providers = providersOf();

export const stopPlugins = async (): Promise<void> => plugins?.stopPlugins();

/** The installed version of each plugin that a plan uses. */
export async function pluginVersions({ changes }: Plan): Promise<Record<string, string>> {
  const sources = [...new Set(changes.map(({ provider }) => provider))].map(
    (address) => parseProviderAddress(address).source,
  );
  const versions: Record<string, string> = {};
  for (const source of sources)
    if (!isBuiltin(source)) versions[source] = (await import("./plugins")).pluginVersion(source);
  return versions;
}

export const hasConfigurationFiles = (): boolean => configurationFiles(diskFiles, ".").length > 0;

/** The world as the engine sees it from the current folder. */
export function folderEnvironment(
  flags: Flags,
  configuration: Configuration = loadConfiguration(diskFiles),
): Environment {
  const parallelism = Number(flags.text("parallelism") ?? 10);
  if (!Number.isInteger(parallelism) || parallelism < 1) {
    abort("Invalid parallelism value", "-parallelism takes a whole number of 1 or more.");
  }
  return {
    configuration,
    files: evaluationFiles,
    providers: providersOf(configuration),
    workspace: currentWorkspace(),
    parallelism,
    runCommand: async (command) => (await import("./run-command")).runCommand(command),
  };
}
