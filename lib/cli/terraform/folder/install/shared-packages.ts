// Terraform's `plugin_cache_dir`: packages that are kept once, and that each folder links to.
import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { printDiagnostics } from "@/lib/cli/terraform/text/diagnostics";
import { warning } from "@/lib/hcl/diagnostic";
import type { CliConfig } from "@/lib/providers/plugin/install/cli-config";
import { type Fetched, installPlugin } from "@/lib/providers/plugin/install/fetch";
import { folderMirror } from "@/lib/providers/plugin/install/mirrors";
import { hashOfPackage, platform } from "@/lib/providers/plugin/install/package";
import type { Selection } from "@/lib/providers/plugin/install/select";
import { packageFolder } from "@/lib/cli/terraform/folder/lock-file";
import { rememberingHasher as hasher } from "@/lib/cli/terraform/folder/plugin-cache";

type Release = Omit<Selection, "origin">;

const warn = (detail: string): void => printDiagnostics([warning(undefined, "Plugin cache not used", detail)]);

/** The cache's whole path. As in Terraform, it is not made. */
export function findCache({ cacheFolder }: CliConfig): string | undefined {
  if (!cacheFolder) return undefined;
  if (existsSync(cacheFolder)) return realpathSync(cacheFolder);
  warn(`The plugin cache ${cacheFolder} does not exist. Make that folder, and plugins are kept there.`);
}

const entryOf = (cache: string, { address, version }: Release): string => join(cache, address, version, platform);

const installHere = (selection: Selection, hashes: readonly string[]): Promise<Fetched> =>
  installPlugin(selection, { into: packageFolder(selection), hashes, mayLink: true, hasher });

/** Links to the cached package if it is one that `locked` names, and gives its hash. */
export async function linkCached(
  { cacheFolder: cache, trustsCache }: CliConfig,
  release: Release,
  locked: readonly string[],
): Promise<string | undefined> {
  if (!cache || (locked.length === 0 && !trustsCache)) return undefined;
  const hash = await hashOfPackage(entryOf(cache, release), release.address, hasher);
  if (!hash || (locked.length > 0 && !locked.includes(hash))) return undefined;
  return (await installHere({ ...release, origin: folderMirror(cache) }, [hash])).hash;
}

/** Fetches and verifies a package, by way of the cache if there is one that can be written. */
export async function installThroughCache(
  { cacheFolder: cache }: CliConfig,
  selection: Selection,
  locked: readonly string[],
): Promise<Fetched> {
  if (!cache) return installHere(selection, locked);
  const options = { into: entryOf(cache, selection), hashes: locked, isShared: true, hasher };
  const fetched = await installPlugin(selection, options).catch((thrown: NodeJS.ErrnoException) => {
    if (!thrown.syscall) throw thrown;
    warn(`${selection.address} cannot be kept in ${cache}: ${thrown.message}.`);
  });
  if (!fetched) return installHere(selection, locked);
  await installHere({ ...selection, origin: folderMirror(cache) }, [fetched.hash]);
  return fetched;
}
