import { rmSync } from "node:fs";
import { open, type FileHandle } from "node:fs/promises";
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

/** Appends that arrive while one write is under way share the next write and its sync. */
export class JournalFile implements Journal {
  #file?: FileHandle;
  #waiting: string[] = [];
  #lastWrite: Promise<void> = Promise.resolve();

  constructor(
    private readonly path: string,
    private readonly base: Base,
    private readonly openEntries: readonly string[],
  ) {}

  append(entry: string): Promise<void> {
    if (this.#waiting.push(entry) === 1) this.#lastWrite = this.#lastWrite.then(() => this.#write());
    return this.#lastWrite;
  }

  async #write(): Promise<void> {
    if (!this.#file) {
      writeAtomically(this.path, lines([header(this.base), ...this.openEntries]));
      this.#file = await open(this.path, "a");
    }
    await this.#file.appendFile(lines(this.#waiting.splice(0)));
    await this.#file.datasync();
  }

  async close(): Promise<void> {
    // Whoever appended has already been told of a failure.
    await this.#lastWrite.catch(() => {});
    await this.#file?.close();
  }
}
