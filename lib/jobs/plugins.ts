/** One package exactly: whichever worker fetches it, it must have one of these hashes. */
export type PinnedPlugin = Readonly<{ source: string; version: string; hashes: readonly string[] }>;

export type EnvironmentVariable = Readonly<{ name: string; value: string; masked: boolean }>;

/** `binary` is a file of `folder`. `schemas` is a path outside it, where the plugin cannot write. */
export type Installed = Readonly<{ folder: string; binary: string; schemas: string; sandbox: Sandbox }>;

/** `command` lacks only the plugin's own folders, and what to run. `user` must own those, if it is not the worker's. */
export type Sandbox = Readonly<{ command: readonly string[]; user?: number }>;
