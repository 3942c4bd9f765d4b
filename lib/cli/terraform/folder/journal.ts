import { promises, rmSync } from "node:fs";
import type { Journal } from "@/lib/engine/types";
import type { State } from "@/lib/state/state";
import { readIfPresent, writeAtomically } from "./disk";

/** The version of the state that a journal's entries build on. It is the file's first line. */
type Base = Pick<State, "lineage" | "serial">;

const lines = (entries: readonly string[]): string => entries.map((entry) => `${entry}\n`).join("");
const header = ({ lineage, serial }: Base): string => JSON.stringify({ lineage, serial });

export function readJournal(path: string): { base: Base; entries: string[] } | undefined {
  // What follows the last line ending is an append that a crash cut short, and that nobody has acted on.
  const [first, ...entries] = readIfPresent(path)?.split("\n").slice(0, -1) ?? [];
  return entries.length > 0 ? { base: JSON.parse(first), entries } : undefined;
}

/** Leaves only the entries that are still open, once the state holds the others. */
export function resetJournal(path: string, base: Base, openEntries: readonly string[]): void {
  if (openEntries.length > 0) writeAtomically(path, lines([header(base), ...openEntries]));
  else rmSync(path, { force: true });
}

/** The engine appends one entry at a time, and gathers concurrent steps into it, so that they share a sync. */
export function openJournal(path: string, base: Base, openEntries: readonly string[]): Journal {
  let isStarted = false;
  return {
    async append(entry) {
      if (!isStarted) writeAtomically(path, lines([header(base), ...openEntries]));
      isStarted = true;
      await promises.appendFile(path, lines([entry]), { flush: true });
    },
  };
}
