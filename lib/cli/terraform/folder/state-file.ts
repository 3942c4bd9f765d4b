import { mkdirSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Flags } from "@/lib/cli/terraform/flags";
import { DiagnosticError, fail } from "@/lib/hcl/diagnostic";
import { readStateFile } from "@/lib/state/file";
import type { State } from "@/lib/state/state";
import { readIfPresent } from "./disk";
import { StateLocation } from "./location";

export const statePath = (flags: Flags): string => flags.text("state") ?? StateLocation.ofFolder().path();

/** One of the files that Plandock keeps beside a state file. */
export const ownFile = (statePath: string, extension: string): string =>
  join(dirname(statePath), ".plandock", `${basename(statePath)}.${extension}`);

/** Plandock's own files hold secrets, as state does, but no project's .gitignore knows of them. */
export function makeOwnFolder(statePath: string): void {
  const folder = dirname(ownFile(statePath, ""));
  if (mkdirSync(folder, { recursive: true })) writeFileSync(join(folder, ".gitignore"), "*\n");
}

/** Undefined if there is no state yet. */
export function readState(path: string): State | undefined {
  const text = readIfPresent(path);
  try {
    return text ? readStateFile(text) : undefined;
  } catch (cause) {
    if (!(cause instanceof DiagnosticError)) throw cause;
    const [{ summary, detail }] = cause.diagnostics;
    fail(undefined, summary, `${path}: ${detail} The version before it may be in ${path}.backup.`);
  }
}

export const noState = (path: string): never =>
  fail(undefined, "No state file was found!", `There is no ${path}. Apply first, or name another file with -state.`);
