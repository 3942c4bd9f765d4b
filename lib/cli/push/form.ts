import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, posix, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { pack } from "tar-stream";
import { printError } from "@/lib/cli/terminal";
import type { Flags } from "@/lib/cli/terraform/flags";
import { diskFiles } from "@/lib/cli/terraform/folder/disk";
import { installModules, warnOfMissingCliConfig } from "@/lib/cli/terraform/folder/modules";
import { flagInputs } from "@/lib/cli/terraform/folder/variables";
import { isComposeFile, isVariableFile } from "@/lib/config/load/file-kinds";
import { loadConfiguration } from "@/lib/config/load/load";
import type { Configuration } from "@/lib/config/module";
import { SENT_VARIABLES } from "@/lib/language/files";
import { refuse } from "@/lib/server/errors";
import type { UploadLimits } from "@/lib/server/uploads/rules";
import type { PushOptions } from "./command";
import { type Checkout, readCheckout, uncommittedPaths } from "./git";
import { FETCHED_MODULES, isInside, selectFiles, type Selection, slashed } from "./selection";

/** An archive, since a form's parts cannot say that a file is executable, or a link. `sources` maps names in it to paths on disk. */
export async function archive(sources: ReadonlyMap<string, string>, links: Selection["links"]): Promise<Blob> {
  const entries = pack();
  for (const [name, path] of sources) {
    if (links.has(path)) entries.entry({ name, type: "symlink", linkname: links.get(path) });
    else entries.entry({ name, mode: statSync(path).mode }, readFileSync(path));
  }
  entries.finalize();
  return new Blob([gzipSync(await buffer(entries as AsyncIterable<Buffer>))]);
}

/** The server lets any `var` win over any `var-file`, so one that a later file overrides is left out. */
function assignments(flags: Flags, { root }: Configuration): string[] {
  const winners = new Map(flagInputs(flags).map((input) => [input.name, input]));
  for (const name of root.variables.keys()) {
    if (`TF_VAR_${name}` in process.env && !winners.has(name))
      printError(`Warning: TF_VAR_${name} is not sent. Pass it with -var, or set it in the workspace.`);
  }
  return [...winners.values()].flatMap((input) => ("text" in input ? [`${input.name}=${input.text}`] : []));
}

/** A reviewer must not take the commit for what was sent, when they differ. */
function differsFromCommit(checkout: Checkout, files: ReadonlySet<string>, folders: readonly string[]): boolean {
  return uncommittedPaths(checkout)
    .filter((path) => !isInside(path, FETCHED_MODULES))
    .some((path) => files.has(path) || (!existsSync(path) && folders.some((folder) => isInside(path, folder))));
}

export function addCommit(
  form: FormData,
  message: string | undefined,
  checkout: Checkout | undefined,
  files: ReadonlySet<string>,
  folders: readonly string[],
): void {
  if (checkout) form.set("commit", checkout.commit);
  const caveat = checkout && differsFromCommit(checkout, files, folders) ? " (with uncommitted changes)" : "";
  form.set("message", (message ?? checkout?.subject ?? "") + caveat);
}

/** The request that makes a run of the current folder. */
export async function runForm(
  { message, include = [], ...options }: PushOptions,
  flags: Flags,
  limits: UploadLimits,
): Promise<FormData> {
  if (!options.configuration)
    refuse("invalid", "--no-configuration goes with --plan: without either, there is nothing to send.");
  warnOfMissingCliConfig();
  await installModules({ upgrade: false });
  const configuration = loadConfiguration(diskFiles);
  if (configuration.sources.length === 0 && diskFiles.list(".").some(isComposeFile))
    refuse(
      "invalid",
      "Compose files must be converted first. Run plandock convert -out=., read what it writes, and push again.",
    );
  if (configuration.sources.length === 0)
    refuse("invalid", "This folder has no .tf file. Change to the one that has, or use plandock -chdir=DIR push.");

  const form = new FormData();
  for (const text of assignments(flags, configuration)) form.append("var", text);
  for (const { name, value } of flags.given) if (name !== "var" && name !== "var-file") form.append(name, value);

  const checkout = readCheckout();
  const folders = [...configuration.modules.map(({ directory }) => directory), ...include];
  const { base, files, links } = selectFiles(folders, limits, checkout?.top);
  const root = slashed(base, ".") || ".";
  const sources = new Map(Array.from(files, (path) => [slashed(base, path), path]));
  form.set("root", root);

  for (const [index, path] of flags.all("var-file").entries()) {
    // The server hides the secrets in a file only if it is named as a file of variables.
    const suffix = isVariableFile(path) ? "" : path.endsWith(".json") ? ".tfvars.json" : ".tfvars";
    const inPlace = files.has(resolve(path)) && !suffix;
    const name = inPlace ? slashed(".", path) : `${SENT_VARIABLES}/${index + 1}-${basename(path)}${suffix}`;
    if (!inPlace) sources.set(posix.join(root, name), realpathSync(path));
    form.append("var-file", name);
  }

  addCommit(form, message, checkout, files, folders);
  form.set("files", await archive(sources, links), "upload.tar.gz");
  return form;
}
