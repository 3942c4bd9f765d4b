import { existsSync } from "node:fs";
import { print } from "@/lib/cli/terminal";
import { canonicalSource } from "@/lib/config/addresses/provider-source";
import type { Need } from "@/lib/config/load/required-providers";
import { admits, normalizePins } from "@/lib/config/load/versions";
import { fail } from "@/lib/hcl/diagnostic";
import { type CliConfig, readCliConfig } from "@/lib/providers/plugin/install/cli-config";
import { installPlugin } from "@/lib/providers/plugin/install/fetch";
import { addressesOf, inspectPackage } from "@/lib/providers/plugin/install/package";
import { selectPlugin } from "@/lib/providers/plugin/install/select";
import { isBuiltin } from "@/lib/providers/registry";
import { LOCK_FILE, type Locked, lockedFor, locksText, packageFolder, readLocks, writeLocks } from "./lock-file";
import { rememberingHasher } from "./plugin-cache";

type Options = Readonly<{ upgrade: boolean; isReadOnly: boolean; folders: readonly string[] }>;

async function isInstalled(lock: Locked): Promise<boolean> {
  const folder = packageFolder(lock);
  const found =
    existsSync(folder) && (await inspectPackage(folder, lock.address, rememberingHasher).catch(() => undefined));
  return Boolean(found && lock.hashes.includes(found.hash));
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
  const selection = newest ?? (await selectPlugin(config, addresses, { ...need, version: kept!.version }));
  const { address, version } = selection;
  print(`- Installing ${source} v${version}...`);
  const options = { into: packageFolder(selection), hashes: same?.hashes, mayLink: true, hasher: rememberingHasher };
  const { hashes, origin, signedBy } = await installPlugin(selection, options);
  print(
    `- Installed ${source} v${version} from ${origin} (${signedBy ? `signed, key ID ${signedBy}` : "unauthenticated"})`,
  );
  return { address, version, constraints, hashes: [...(same?.hashes ?? []), ...hashes] };
}

/** Installs what is needed into .terraform, where Terraform would, and brings the lock file up to date. */
export async function installPlugins(
  needs: ReadonlyMap<string, Need>,
  { upgrade, isReadOnly, folders }: Options,
): Promise<void> {
  const mirrors = folders.map((location) => ({ kind: "filesystem_mirror", location }));
  const config = { ...readCliConfig(process.env), ...(folders.length > 0 && { methods: mirrors }) };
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
