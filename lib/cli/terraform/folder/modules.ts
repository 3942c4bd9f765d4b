import { rmSync } from "node:fs";
import { posix } from "node:path";
import { print, printError } from "@/lib/cli/terminal";
import { formatDiagnostic } from "@/lib/cli/terraform/text/diagnostics";
import {
  MANIFEST,
  type ManifestEntry,
  MODULES_FOLDER,
  parseRegistrySource,
  type RemoteModule,
  withEntry,
  withoutSecrets,
} from "@/lib/config/load/installed-modules";
import { missingModules } from "@/lib/config/load/load";
import { isWebSource, parseGitSource } from "@/lib/config/load/module-sources";
import { DiagnosticError, fail } from "@/lib/hcl/diagnostic";
import { missingCliConfig } from "@/lib/providers/plugin/install/cli-config";
import { diskFiles, readIfPresent, writeAtomically } from "./disk";
import { cloneModule } from "./git-modules";

/** Fills the folder, and gives the subfolder that the source names. */
async function fetchSource(source: string, folder: string): Promise<string> {
  const git = parseGitSource(source);
  if (git) return (cloneModule(git, folder), git.subfolder);
  if (!isWebSource(source)) throw new Error("it is kept where Plandock does not fetch from. Copy it into this folder.");
  const subfolder = await (await import("./registry-modules")).downloadModule(source, folder);
  // An archive of a repository has one folder, whose name its address need not know.
  return subfolder.replace(/^\*/, () => diskFiles.list(folder)[0] ?? "");
}

async function fetchModule(call: RemoteModule): Promise<ManifestEntry> {
  const { key, source, span } = call;
  const registry = parseRegistrySource(source);
  if (!registry && !parseGitSource(source) && !isWebSource(source)) {
    const detail =
      "Plandock takes modules from local paths, registries, git and archives over HTTPS. Copy this one into the folder.";
    fail(span, "Unsupported module source", detail);
  }
  const folder = `${MODULES_FOLDER}/${key}`;
  try {
    const found =
      registry && (await (await import("./registry-modules")).locateModule(registry.host, registry.name, call));
    print(`Downloading ${withoutSecrets(source)}${found ? ` ${found.version}` : ""} for ${key}...`);
    rmSync(folder, { recursive: true, force: true });
    const subfolder = posix.join(await fetchSource(found?.location ?? source, folder), registry?.subfolder ?? "");
    const directory = posix.join(folder, subfolder);
    if (!`${directory}/`.startsWith(`${folder}/`)) throw new Error("its subfolder is outside the repository.");
    if (!diskFiles.stat(directory)) throw new Error(`the repository has no folder ${subfolder}.`);
    print(`- ${key} in ${directory}`);
    return { Key: key, Source: source, Version: found?.version, Dir: directory };
  } catch (thrown) {
    const [first] = thrown instanceof DiagnosticError ? thrown.diagnostics : [];
    if (first?.span) throw thrown;
    fail(
      span,
      "Failed to download module",
      withoutSecrets(`Could not fetch ${source}: ${first?.detail ?? (thrown as Error).message}`),
    );
  }
}

const setEntry = (key: string, entry?: ManifestEntry): void =>
  writeAtomically(MANIFEST, withEntry(readIfPresent(MANIFEST), key, entry));

/** For each command that may ask a registry. It goes to standard error, as Terraform's does. */
export function warnOfMissingCliConfig(): void {
  const missing = missingCliConfig(process.env);
  if (missing) printError(formatDiagnostic(missing));
}

/** Fetches until nothing is missing, since a module may call others. The manifest has Terraform's format. */
export async function installModules({ upgrade }: { upgrade: boolean }): Promise<void> {
  if (upgrade) rmSync(MANIFEST, { force: true });
  for (let missing; (missing = missingModules(diskFiles)).length > 0;) {
    for (const call of missing) {
      // A fetch that fails half-way must not leave its folder passing for the old module.
      setEntry(call.key);
      setEntry(call.key, await fetchModule(call));
    }
  }
}
