import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { paint, print } from "@/lib/cli/terminal";
import { abort } from "@/lib/cli/terraform/abort";
import type { Command } from "@/lib/cli/terraform/flags";
import { writeAtomically } from "@/lib/cli/terraform/folder/disk";
import {
  checkWorkspaceName,
  currentWorkspace,
  selectWorkspace,
  StateLocation,
} from "@/lib/cli/terraform/folder/location";
import { Store } from "@/lib/cli/terraform/folder/store";
import { didYouMean } from "@/lib/hcl/suggest";
import { readStateFile, writeStateFile } from "@/lib/state/file";

function checkSelectable(name: string): void {
  checkWorkspaceName(name);
  const { TF_WORKSPACE } = process.env;
  if (TF_WORKSPACE && TF_WORKSPACE !== name)
    abort("The workspace is set by TF_WORKSPACE", "Unset that variable to switch.");
}

const noSuchWorkspace = (name: string, location: StateLocation): never =>
  abort(
    `Workspace "${name}" doesn't exist.`,
    `"plandock workspace new" creates one.${didYouMean(name, location.workspaces())}`,
  );

export const list: Command = {
  flags: [],
  async run() {
    for (const name of StateLocation.ofFolder().workspaces())
      print(`${name === currentWorkspace() ? "*" : " "} ${name}`);
    print();
  },
};

export const show: Command = { flags: [], run: async () => print(currentWorkspace()) };

export const create: Command = {
  operands: "NAME",
  flags: ["state", "lock", "lock-timeout"],
  async run(flags, [name]) {
    checkSelectable(name);
    const location = StateLocation.ofFolder();
    if (location.workspaces().includes(name)) {
      abort(`Workspace "${name}" already exists`, 'Switch to it with "plandock workspace select".');
    }
    const seed = flags.text("state");
    if (seed) writeAtomically(location.path(name), writeStateFile(readStateFile(readFileSync(seed, "utf8"))));
    mkdirSync(location.folder(name), { recursive: true });
    selectWorkspace(name);
    print(`${paint(["bold", "green"], `Created and switched to workspace "${name}"!`)}\n\nIt has a state of its own.`);
  },
};

export const select: Command = {
  operands: "NAME",
  flags: ["or-create"],
  async run(flags, [name]) {
    checkSelectable(name);
    const location = StateLocation.ofFolder();
    if (!location.workspaces().includes(name))
      return flags.isOn("or-create") ? create.run(flags, [name]) : noSuchWorkspace(name, location);
    selectWorkspace(name);
    print(paint("green", `Switched to workspace "${name}".`));
  },
};

export const remove: Command = {
  operands: "NAME",
  flags: ["force", "lock", "lock-timeout"],
  async run(flags, [name]) {
    const location = StateLocation.ofFolder();
    if (!location.workspaces().includes(name)) noSuchWorkspace(name, location);
    if (name === currentWorkspace())
      abort(`Workspace "${name}" is your active workspace.`, "Switch to another one first.");
    if (name === "default") abort("Cannot delete the default workspace", "Every folder has it.");
    const store = new Store(location.path(name), flags);
    await store.locked(async () => {
      const holdsObjects = [...store.state.records.values()].some(({ address }) => address.mode === "managed");
      if (!holdsObjects || flags.isOn("force")) return;
      abort("Workspace is not empty", `Destroy the objects of "${name}" first, or use -force to forget them.`);
    });
    rmSync(location.folder(name), { recursive: true });
    print(paint("green", `Deleted workspace "${name}"!`));
  },
};
