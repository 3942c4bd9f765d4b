import { existsSync } from "node:fs";
import { print } from "@/lib/cli/terminal";
import { canonicalSource } from "@/lib/config/addresses/provider-source";
import type { Need } from "@/lib/config/load/required-providers";
import { admits, normalizePins } from "@/lib/config/load/versions";
import { fail } from "@/lib/hcl/diagnostic";
import { type CliConfig, readCliConfig } from "@/lib/providers/plugin/install/cli-config";
import type { Fetched } from "@/lib/providers/plugin/install/fetch";
import { addressesOf, hashOfPackage } from "@/lib/providers/plugin/install/package";
import { selectPlugin } from "@/lib/providers/plugin/install/select";
import { isBuiltin } from "@/lib/providers/registry";
import {
  LOCK_FILE,
  type Locked,
  lockedFor,
  locksText,
  packageFolder,
  readLocks,
  writeLocks,
} from "@/lib/cli/terraform/folder/lock-file";
import { rememberingHasher } from "@/lib/cli/terraform/folder/plugin-cache";
import { findCache, installThroughCache, linkCached } from "./shared-packages";

type Options = Readonly<{ upgrade: boolean; isReadOnly: boolean; folders: readonly string[] }>;

async function isInstalled(lock: Locked): Promise<boolean> {
  const hash = await hashOfPackage(packageFolder(lock), lock.address, rememberingHasher);
  return hash !== undefined && lock.hashes.includes(hash);
}

function describeTrust({ signer, hashes }: Fetched): string {
  if (signer) return `signed, key ID ${signer.keyId}${signer.hasExpired ? ", which has expired" : ""}`;
  // Only a registry gives more hashes than the package's own.
  return hashes.length > 1 ? "unsigned: the registry has no key for it" : "unauthenticated";
}

async function install(
  config: CliConfig,
  source: string,
  need: Need,
  lock: Locked | undefined,
  upgrade: boolean,
): Promise<Locked> {
  const constraints = normalizePins(need.pins) || undefined;
  const kept = upgrade ? undefined : lock;
  if (kept && need.pins.length > 0 && !admits("provider", need.pins, kept.version)) {
    const detail = `${LOCK_FILE} selects ${source} ${kept.version}, which is not ${constraints}. Run "plandock init -upgrade".`;
    fail(need.pins[0].span, "Failed to query available provider packages", detail);
  }
  // The two public registries build their own packages, so a lock holds for one of them only.
  const addresses = lock ? [lock.address] : addressesOf(source);
  const newest = kept ? undefined : await selectPlugin(config, addresses, need);
  const same = lock?.version === (newest ?? kept)?.version ? lock : undefined;
  if (same && (await isInstalled(same))) {
    print(`- Using ${source} v${same.version}, which is installed`);
    return { ...same, constraints };
  }
  const { address, version } = newest ?? kept!;
  const locked = same?.hashes ?? [];
  const cached = await linkCached(config, { address, version }, locked);
  if (cached) {
    print(`- Using ${source} v${version} from the plugin cache`);
    return { address, version, constraints, hashes: [...locked, cached] };
  }
  const selection = newest ?? (await selectPlugin(config, addresses, { ...need, version }));
  print(`- Installing ${source} v${version}...`);
  const fetched = await installThroughCache(config, selection, locked);
  print(`- Installed ${source} v${version} from ${fetched.origin} (${describeTrust(fetched)})`);
  return { address, version, constraints, hashes: [...locked, ...fetched.hashes] };
}

/** Installs what is needed into .terraform, where Terraform would, and brings the lock file up to date. */
export async function installPlugins(
  needs: ReadonlyMap<string, Need>,
  { upgrade, isReadOnly, folders }: Options,
): Promise<void> {
  const mirrors = folders.map((location) => ({ kind: "filesystem_mirror", location }));
  const given = readCliConfig(process.env);
  const config =
    folders.length > 0
      ? { ...given, methods: mirrors, cacheFolder: undefined }
      : { ...given, cacheFolder: findCache(given) };
  const before = readLocks();
  // Terraform needs the locks of the providers that are built in here.
  let locks = before.filter(
    ({ address }) => isBuiltin(canonicalSource(address)) || needs.has(canonicalSource(address)),
  );
  for (const [source, need] of needs) {
    const known = lockedFor(before, source);
    const lock = known.find((one) => existsSync(packageFolder(one))) ?? known.at(0);
    if (isReadOnly && !lock)
      fail(
        need.span,
        "Provider dependency changes detected",
        `${LOCK_FILE} has no ${source}, and -lockfile=readonly forbids adding it.`,
      );
    locks = [...locks.filter((other) => other !== lock), await install(config, source, need, lock, upgrade)];
  }
  if (isReadOnly || locksText(locks) === locksText(before)) return;
  writeLocks(locks);
  print(`- Recorded the versions and their checksums in ${LOCK_FILE}. Commit that file.`);
}
