export type Release = Readonly<{ source: string; version: string }>;

/** What a worker found. `origin` is a registry or a mirror, and only a registry's packages can be signed. */
export type FetchedPlugin = Readonly<{
  hashes: readonly string[];
  origin: string;
  signedBy?: string;
  keyHasExpired?: true;
}>;

/** One package exactly: whichever worker fetches it, it must have one of these hashes. */
export type PinnedPlugin = Release & Readonly<{ hashes: readonly string[] }>;

/** A release's list of `zh:` hashes is pinned only if it was signed. */
export const isSigned = (hashes: readonly string[]): boolean => hashes.some((hash) => hash.startsWith("zh:"));

export type EnvironmentVariable = Readonly<{ name: string; value: string; masked: boolean }>;

/** `binary` is a file of `folder`. `schemas` is a path outside it, where the plugin cannot write. */
export type Installed = Readonly<{ folder: string; binary: string; schemas: string; sandbox: Sandbox }>;

/** `command` lacks only the plugin's own folders, and what to run. `user` must own those, if it is not the worker's. */
export type Sandbox = Readonly<{ command: readonly string[]; user?: number }>;
