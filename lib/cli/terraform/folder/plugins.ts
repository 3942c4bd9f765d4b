import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { abort } from "@/lib/cli/terraform/abort";
import { atCommandEnd } from "@/lib/cli/terraform/cleanup";
import { requiredProviders } from "@/lib/config/load/required-providers";
import { admits } from "@/lib/config/load/versions";
import type { Configuration } from "@/lib/config/module";
import type { Provider } from "@/lib/engine/provider";
import { closeEphemerals } from "@/lib/engine/walk/open-ephemerals";
import { openPlugin, type Plugin } from "@/lib/providers/plugin/host";
import { inspectPackage } from "@/lib/providers/plugin/install/package";
import { LOCK_FILE, type Locked, lockedFor, packageFolder, readLocks } from "./lock-file";
import { rememberingHasher, schemaCache } from "./plugin-cache";

const opened = new Map<string, Promise<Plugin>>();

function installedLock(source: string): Locked {
  const locks = lockedFor(readLocks(), source);
  if (locks.length === 0)
    abort(
      "Inconsistent dependency lock file",
      `${source} is a plugin, and ${LOCK_FILE} selects no version of it. Run "plandock init".`,
    );
  return (
    locks.find((lock) => existsSync(packageFolder(lock))) ??
    abort(
      "Required plugins are not installed",
      `${source} ${locks[0].version} is not in .terraform. Run "plandock init".`,
    )
  );
}

function timeoutSeconds(): number | undefined {
  const text = process.env.PLANDOCK_PLUGIN_TIMEOUT;
  if (text && !/^[1-9]\d{0,5}$/.test(text))
    abort("Invalid setting", "PLANDOCK_PLUGIN_TIMEOUT must be a whole number of seconds.");
  return text ? Number(text) : undefined;
}

async function open(source: string, configuration?: Configuration): Promise<Plugin> {
  const lock = installedLock(source);
  const pins = (configuration && requiredProviders(configuration).get(source)?.pins) ?? [];
  if (pins.length > 0 && !admits("provider", pins, lock.version)) {
    const detail = `${LOCK_FILE} selects ${source} ${lock.version}, which is not ${pins.map(({ text }) => text).join(", ")}. Run "plandock init -upgrade".`;
    abort("Inconsistent dependency lock file", detail);
  }
  const { binary, binaryHash, hash } = await inspectPackage(
    resolve(packageFolder(lock)),
    lock.address,
    rememberingHasher,
  );
  if (lock.hashes.length > 0 && !lock.hashes.includes(hash)) {
    const detail = `The copy of ${source} in .terraform matches no checksum in ${LOCK_FILE}. Run "plandock init".`;
    abort("Required plugins are not installed", detail);
  }
  const plugin = await openPlugin({
    source,
    launch: (handshake) => ({ command: binary, args: [], env: { ...process.env, ...handshake } }),
    cache: schemaCache(binaryHash),
    timeoutSeconds: timeoutSeconds(),
  });
  atCommandEnd(() => closeEphemerals().then(plugin.close));
  return plugin;
}

/** A provider from what `init` installed: Plandock's, Terraform's or OpenTofu's. */
export async function installedProvider(source: string, configuration?: Configuration): Promise<Provider> {
  if (opened.size === 0) atCommandEnd(() => opened.clear());
  if (!opened.has(source)) opened.set(source, open(source, configuration));
  return (await opened.get(source)!).provider();
}

/** An apply starts its plugins afresh, as what they read when they were configured may have changed. */
export async function stopPlugins(): Promise<void> {
  await closeEphemerals();
  await Promise.allSettled(Array.from(opened.values(), async (plugin) => (await plugin).close()));
}

export const pluginVersion = (source: string): string => installedLock(source).version;
