import { randomUUID } from "node:crypto";
import { existsSync, renameSync } from "node:fs";
import { abort } from "@/lib/cli/terraform/abort";
import type { FlagName, Flags } from "@/lib/cli/terraform/flags";
import type { Environment } from "@/lib/engine/environment";
import type { Journal } from "@/lib/engine/types";
import { type Diagnostic, DiagnosticError, unlessInvalid, warning } from "@/lib/hcl/diagnostic";
import { parseDuration } from "@/lib/providers/sdk/duration";
import { writeStateFile } from "@/lib/state/file";
import { emptyState, type State } from "@/lib/state/state";
import { readIfPresent, writeAtomically } from "./disk";
import { openJournal, readJournal, resetJournal } from "./journal";
import { lockFile } from "./lock";
import { makeOwnFolder, ownFile, readState, statePath } from "./state-file";

export const storeFlags: readonly FlagName[] = ["state", "state-out", "backup", "lock", "lock-timeout"];

/** A state file for a command that may change it, with its lock and its journal. */
export class Store {
  /** Undefined until there is a file. */
  stored: State | undefined;
  #empty = emptyState(randomUUID());
  #openEntries: readonly string[] = [];
  #release?: () => void;

  constructor(
    readonly path: string,
    private readonly flags: Flags,
  ) {}

  get state(): State {
    return this.stored ?? this.#empty;
  }

  #ownFile(extension: string): string {
    return ownFile(this.path, extension);
  }

  /** Runs `work` with the lock held and the state read. */
  async locked<Result>(work: () => Promise<Result>): Promise<Result> {
    if (this.flags.isOn("lock", true)) this.#release = this.#lock();
    else if (existsSync(this.#ownFile("journal"))) this.#lockIfFree();
    try {
      this.stored = readState(this.path);
      return await work();
    } finally {
      this.#release?.();
      this.#release = undefined;
    }
  }

  /** Even with -lock=false, it is the lock that tells a dead apply's journal from a live one's. */
  #lockIfFree(): void {
    this.#release ??= unlessInvalid(() => this.#lock());
  }

  #lock(): () => void {
    const wait = parseDuration(this.flags.text("lock-timeout") ?? "0") / 1e6;
    if (Number.isNaN(wait)) abort("Invalid -lock-timeout option", 'Give a duration such as "30s".');
    makeOwnFolder(this.path);
    return lockFile(this.#ownFile("lock"), wait);
  }

  /** Puts on record what an apply that died had done. */
  async recover(
    environment: () => Promise<Environment> | Environment,
    { mayDiscard = true } = {},
  ): Promise<readonly Diagnostic[]> {
    const path = this.#ownFile("journal");
    // Without the lock, the journal may be that of an apply that is still running.
    const journal = this.#release && readJournal(path);
    if (!journal) return [];
    this.#empty = emptyState(journal.base.lineage);
    const { settle, stillOpen } = await import("@/lib/engine/recovery/settle");
    const isBase = this.state.serial === journal.base.serial;
    // An apply can die between writing the state and clearing its journal.
    const entries = isBase ? journal.entries : stillOpen(this.state, journal.entries);
    if (this.state.lineage !== journal.base.lineage || !entries) {
      if (!mayDiscard) return [];
      renameSync(path, `${path}.old`);
      const detail = `The state has changed since an apply was interrupted, so its journal was set aside as ${path}.old.`;
      return [
        warning(undefined, "Journal not replayed", `${detail} Import any object that the plan would create again.`),
      ];
    }
    const { state, openEntries, diagnostics, undone } = await settle(await environment(), {
      journal: openJournal(path, journal.base, journal.entries),
      state: this.state,
      entries,
      isPatient: true,
    });
    const isNews = state.serial !== this.state.serial;
    this.save(state, openEntries);
    const notice = warning(
      undefined,
      "Interrupted apply recovered",
      "The last apply was cut off. The state now holds what it had done.",
    );
    // That the last apply was undone is no failure of this command.
    const told = diagnostics.map((diagnostic) => ({ ...diagnostic, severity: "warning" as const }));
    return isNews && !undone ? [notice, ...told] : told;
  }

  /** For a command that only reads. It settles a dead apply if it can, and in silence, as its output may be parsed. */
  async read(): Promise<State | undefined> {
    if (!existsSync(this.#ownFile("journal"))) return readState(this.path);
    const { folderEnvironment } = await import("./environment");
    await this.locked(() => this.recover(() => folderEnvironment(this.flags), { mayDiscard: false })).catch((cause) => {
      // The apply is still running, or the folder is read-only, or its configuration is broken.
      if (!(cause instanceof DiagnosticError) && !cause.syscall) throw cause;
    });
    return readState(this.path);
  }

  get openEntries(): readonly string[] {
    return this.#openEntries;
  }

  /** `state` is what a plan started from, which names the lineage when there is no file yet. */
  journal(state: State): Journal {
    this.#lockIfFree();
    return openJournal(this.#ownFile("journal"), state, this.#openEntries);
  }

  /** Writes the state if its serial says that it is new, after a backup of the old one. */
  save(state: State, openEntries = this.#openEntries): void {
    const target = this.flags.text("state-out") ?? this.path;
    if (state.serial !== this.state.serial || state.lineage !== this.stored?.lineage || !existsSync(target)) {
      const backup = this.flags.text("backup") ?? `${target}.backup`;
      const previous = backup !== "-" && readIfPresent(this.path);
      try {
        if (previous) writeAtomically(backup, previous);
        writeAtomically(target, writeStateFile(state));
      } catch (cause) {
        if (!(cause as NodeJS.ErrnoException).syscall || !existsSync(this.#ownFile("journal"))) throw cause;
        const detail = `${(cause as Error).message}. The journal in .plandock has what was done: put this right, and the next command records it.`;
        abort("Failed to save the state", detail);
      }
    }
    resetJournal(this.#ownFile("journal"), state, openEntries);
    this.stored = state;
    this.#openEntries = openEntries;
  }
}

export const currentState = (flags: Flags): Promise<State | undefined> => new Store(statePath(flags), flags).read();
