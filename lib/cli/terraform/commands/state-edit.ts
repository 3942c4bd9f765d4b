import { readFileSync } from "node:fs";
import { print } from "@/lib/cli/terminal";
import { abort } from "@/lib/cli/terraform/abort";
import type { Command, Flags } from "@/lib/cli/terraform/flags";
import { folderEnvironment } from "@/lib/cli/terraform/folder/environment";
import { noState, statePath } from "@/lib/cli/terraform/folder/state-file";
import { Store, storeFlags } from "@/lib/cli/terraform/folder/store";
import { sortedRecords } from "@/lib/cli/terraform/resources";
import { printDiagnostics } from "@/lib/cli/terraform/text/diagnostics";
import { covers, formatAddress, parseAddress, parsePattern } from "@/lib/config/addresses/address";
import { warning } from "@/lib/hcl/diagnostic";
import { readStateFile, writeStateFile } from "@/lib/state/file";
import { moveRecords } from "@/lib/state/move";
import { recordKey, type State, type StateRecord } from "@/lib/state/state";

function withStore(flags: Flags, work: (store: Store) => void): Promise<void> {
  const store = new Store(statePath(flags), flags);
  return store.locked(async () => {
    printDiagnostics(await store.recover(() => folderEnvironment(flags)));
    work(store);
  });
}

/** Replaces the state's records with those that `edit` gives, if it gives any and this is no dry run. */
const editRecords = (flags: Flags, edit: (state: State) => readonly StateRecord[] | undefined): Promise<void> =>
  withStore(flags, (store) => {
    const state = store.stored ?? noState(store.path);
    const records = edit(state);
    if (!records || flags.isOn("dry-run")) return;
    store.save({
      ...state,
      serial: state.serial + 1,
      records: new Map(records.map((record) => [recordKey(record), record])),
    });
  });

export const move: Command = {
  operands: "SOURCE DESTINATION",
  flags: ["state", "backup", "lock", "lock-timeout", "dry-run"],
  async run(flags, [source, target]) {
    await editRecords(flags, ({ records }) => moveRecords([...records.values()], source, target));
    const names = `${JSON.stringify(source)} to ${JSON.stringify(target)}`;
    print(flags.isOn("dry-run") ? `Would move ${names}` : `Move ${names}\nSuccessfully moved 1 object(s).`);
  },
};

export const remove: Command = {
  operands: "ADDRESS...",
  flags: [...storeFlags, "dry-run"],
  async run(flags, addresses) {
    const patterns = addresses.map((text) => parsePattern(text));
    const isNamed = ({ address }: StateRecord): boolean => patterns.some((pattern) => covers(pattern, address));
    const removed = new Set<string>();
    await editRecords(flags, (state) => {
      const records = sortedRecords(state);
      for (const { address } of records.filter(isNamed)) removed.add(formatAddress(address));
      if (removed.size === 0 && !flags.isOn("dry-run"))
        abort("Invalid target address", 'Nothing in state matches. "plandock state list" shows what is there.');
      return records.filter((record) => !isNamed(record));
    });
    for (const name of removed) print(`${flags.isOn("dry-run") ? "Would remove" : "Removed"} ${name}`);
    if (!flags.isOn("dry-run")) print(`Successfully removed ${removed.size} resource instance(s).`);
    else if (removed.size === 0) print("Would have removed nothing.");
  },
};

export const push: Command = {
  operands: "PATH",
  flags: ["force", "lock", "lock-timeout"],
  async run(flags, [path]) {
    const pushed = readStateFile(readFileSync(path === "-" ? process.stdin.fd : path, "utf8"));
    await withStore(flags, (store) => {
      const { stored } = store;
      if (stored && writeStateFile(stored) === writeStateFile(pushed)) return;
      const invalid = (reason: string): never =>
        abort("Failed to write state", `${reason} -force overwrites it even so.`);
      if (stored?.records.size && !flags.isOn("force")) {
        if (stored.lineage !== pushed.lineage) invalid("The current state has another lineage.");
        if (stored.serial >= pushed.serial)
          invalid(`The current state, at serial ${stored.serial}, is not older than this one.`);
      }
      // A serial that rises makes every saved plan stale.
      store.save({ ...pushed, serial: Math.max(pushed.serial, store.state.serial + 1) });
    });
  },
};

const setTainted = (tainted: boolean): Command => ({
  operands: "ADDRESS",
  flags: [...storeFlags, "allow-missing"],
  async run(flags, [text]) {
    const address = parseAddress(text);
    const name = formatAddress(address);
    if (address.mode === "data")
      abort("Invalid resource address", `${name} is a data source, which is never replaced.`);
    let isFound = false;
    await editRecords(flags, ({ records }) => {
      const record = records.get(name);
      if (!record) return undefined;
      if (!tainted && !record.tainted) abort("Resource instance is not tainted", `${name} has no mark to take away.`);
      isFound = true;
      return [...new Map(records).set(name, { ...record, tainted }).values()];
    });
    if (isFound)
      return print(`Resource instance ${name} has been ${tainted ? "marked as tainted" : "successfully untainted"}.`);
    const [summary, detail] = ["No such resource instance", `The state has no ${name}. If it is new, apply first.`];
    printDiagnostics([flags.isOn("allow-missing") ? warning(undefined, summary, detail) : abort(summary, detail)]);
  },
});

export const taint = setTainted(true);
export const untaint = setTainted(false);
