import type { Flags } from "@/lib/cli/flags";
import { DiagnosticError, fail } from "@/lib/hcl/diagnostic";
import { readStateFile } from "@/lib/state/file";
import type { State } from "@/lib/state/state";
import { readIfPresent } from "./disk";
import { StateLocation } from "./location";

export const statePath = (flags: Flags): string => flags.text("state") ?? StateLocation.ofFolder().path();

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
