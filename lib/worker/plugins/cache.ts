// Each worker keeps its own copies of the plugins, and fetches one when a job first needs it.
import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { chmod, mkdir, mkdtemp, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { DiagnosticError } from "@/lib/hcl/diagnostic";
import type { FetchedPlugin, Installed, PinnedPlugin, Release } from "@/lib/jobs/plugins";
import { isBuiltin } from "@/lib/providers/registry";
import { Refusal, refuse } from "@/lib/server/errors";
import { settings } from "@/lib/server/settings";
import { openSandbox } from "./sandbox";

const entryOf = ([hash]: readonly string[]): string =>
  join(settings().pluginCache, createHash("sha256").update(hash).digest("hex"));

/** Whatever the umask, as root's plugins run as another user. */
async function openToAll(folder: string): Promise<void> {
  for (const name of [".", ...(await readdir(folder, { recursive: true }))]) {
    const { mode } = await stat(join(folder, name));
    await chmod(join(folder, name), mode & 0o100 ? 0o755 : 0o644);
  }
}

/** An entry appears whole or not at all, so workers may share the folder. */
async function fetchEntry(release: Release, pinned?: readonly string[]): Promise<FetchedPlugin> {
  const { fetchPlugin } = await import("@/lib/providers/plugin/install/fetch");
  const cache = settings().pluginCache;
  if (await mkdir(cache, { recursive: true })) await chmod(cache, 0o755);
  const staged = await mkdtemp(join(cache, "part-"));
  try {
    const into = join(staged, "package");
    const { binary, hash, hashes, origin, signer } = await fetchPlugin({
      ...release,
      hashes: pinned,
      into,
      env: process.env,
    });
    await writeFile(join(staged, "binary"), basename(binary));
    await openToAll(staged);
    const entry = entryOf(pinned ?? hashes);
    await rename(staged, entry).catch((error: unknown) => existsSync(entry) || Promise.reject(error));
    // With no signature, only the package that was seen is pinned.
    if (!signer) return { hashes: [hash], origin };
    return { hashes, origin, signedBy: signer.keyId, keyHasExpired: signer.hasExpired || undefined };
  } finally {
    await rm(staged, { recursive: true, force: true });
  }
}

function explain(error: unknown): never {
  if (error instanceof DiagnosticError) refuse("unavailable", error.diagnostics[0].detail);
  const { syscall, message } = error as NodeJS.ErrnoException;
  throw syscall ? new Refusal("unavailable", `The worker cannot store the plugin: ${message}.`) : error;
}

/** For an admin who adds a plugin. */
export async function fetchNewPlugin(release: Release): Promise<FetchedPlugin> {
  if (isBuiltin(release.source)) refuse("invalid", `${release.source} is built in, and takes no plugin.`);
  await openSandbox();
  return fetchEntry(release).catch(explain);
}

const fetching = new Map<string, Promise<unknown>>();

export async function installPinned({ hashes, ...release }: PinnedPlugin): Promise<Installed> {
  const [sandbox, entry] = [await openSandbox(), entryOf(hashes)];
  if (!existsSync(entry) && !fetching.has(entry)) {
    const fetched = fetchEntry(release, hashes).catch(explain);
    fetching.set(
      entry,
      fetched.finally(() => fetching.delete(entry)),
    );
  }
  await fetching.get(entry);
  const binary = await readFile(join(entry, "binary"), "utf8");
  return { folder: join(entry, "package"), binary, schemas: join(entry, "schemas"), sandbox };
}
