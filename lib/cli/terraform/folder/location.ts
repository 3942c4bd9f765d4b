import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { abort } from "@/lib/cli/terraform/abort";
import { configurationFiles, readSource } from "@/lib/config/load/folder";
import { readModule } from "@/lib/config/load/read-module";
import type { Backend } from "@/lib/config/module";
import { Report } from "@/lib/config/report";
import { fail } from "@/lib/hcl/diagnostic";
import { diskFiles, readIfPresent, writeAtomically } from "./disk";

const selection = ".terraform/environment";

export function checkWorkspaceName(name: string): string {
  if (/^[\w~$&+:=@.-]+$/.test(name) && !/^\.\.?$/.test(name)) return name;
  abort("Invalid workspace name", `"${name}" cannot name a workspace. Use letters, digits, "-" and "_".`);
}

export const currentWorkspace = (): string =>
  checkWorkspaceName(process.env.TF_WORKSPACE || readIfPresent(selection)?.trim() || "default");

export const selectWorkspace = (name: string): void => writeAtomically(selection, name);

/** Refuses any backend but the local one: its state is elsewhere, and a plan against none would create everything again. */
export function checkBackend(backend: Backend | undefined): void {
  if (!backend || backend.type === "local") return;
  const block = backend.type === "cloud" ? "cloud" : `backend "${backend.type}"`;
  fail(
    backend.span,
    "Unsupported backend",
    `Plandock keeps state in a local file and cannot reach the state of ${block}. To bring it over, run\n` +
      `  terraform state pull > terraform.tfstate\nand then remove the ${block} block.`,
  );
}

/** Reads no more of the configuration than it must, so that a mistake elsewhere does not keep anyone from their state. */
function readBackend(): Backend | undefined {
  const sources = configurationFiles(diskFiles, ".")
    .map((path) => readSource(diskFiles, path))
    .filter(({ text }) => /\bbackend\s+[\w"]|\bcloud\s*\{|"(backend|cloud)"\s*:/.test(text));
  const report = new Report();
  const { backend } = readModule(".", sources, report);
  if (!backend) report.throwErrors();
  return backend;
}

/** Terraform's `init` notes where the state is. If ours is missing and that is another place, ours is not just new. */
function checkNotMisplaced(path: string): void {
  const note = ".terraform/terraform.tfstate";
  // A "terraform state pull > FILE" that fails leaves an empty file.
  const isMissing = !statSync(path, { throwIfNoEntry: false })?.size;
  const { backend } = JSON.parse((isMissing && readIfPresent(note)) || "{}");
  if (!backend?.type || (backend.type === "local" && (backend.config?.path ?? path) === path)) return;
  abort(
    "State is kept elsewhere",
    `${path} is missing or empty, and Terraform last used backend "${backend.type}" here, with its state in another place. ` +
      `Copy that state to ${path}, with "terraform state pull", or delete ${note} to start with none.`,
  );
}

/** Where a folder's state files are. */
export class StateLocation {
  readonly #settings: ReadonlyMap<string, string>;

  constructor(backend: Backend | undefined) {
    checkBackend(backend);
    this.#settings = backend?.settings ?? new Map();
  }

  static ofFolder(): StateLocation {
    return new StateLocation(readBackend());
  }

  get #root(): string {
    return this.#settings.get("workspace_dir") ?? "terraform.tfstate.d";
  }

  folder(workspace: string): string {
    return join(this.#root, workspace);
  }

  path(workspace = currentWorkspace()): string {
    if (workspace !== "default") return join(this.folder(workspace), "terraform.tfstate");
    const path = this.#settings.get("path") ?? "terraform.tfstate";
    checkNotMisplaced(path);
    return path;
  }

  workspaces(): string[] {
    const entries = existsSync(this.#root) ? readdirSync(this.#root, { withFileTypes: true }) : [];
    return ["default", ...entries.flatMap((entry) => (entry.isDirectory() ? entry.name : [])).sort()];
  }
}
