import { mkdirSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { convertCompose, lineOf, VALUES_FILE } from "@/lib/compose/convert";
import type { Source } from "@/lib/compose/load";
import { ProviderError } from "@/lib/engine/provider";
import { DiagnosticError } from "@/lib/hcl/diagnostic";
import { type ExistingObject, listExisting } from "@/lib/providers/docker/adoption/existing";
import { DockerClient } from "@/lib/providers/docker/connection/client";
import { contextAddress, currentContext, defaultAddress } from "@/lib/providers/docker/connection/context";
import { print, printError } from "./terminal";
import { abort } from "./terraform/abort";
import type { Command } from "./terraform/flags";

const stat = (path: string) => statSync(path, { throwIfNoEntry: false });

const source: Source = {
  read: (path) => (stat(path)?.isFile() ? readFileSync(path) : undefined),
  list: (path) => (stat(path)?.isDirectory() ? readdirSync(path) : undefined),
};

/** The way back from the output goes through real folders, whatever links led there. */
const real = (path: string): string => (stat(path) ? realpathSync(path) : join(real(dirname(path)), basename(path)));

async function listOnHost(): Promise<ExistingObject[]> {
  const context = currentContext();
  return listExisting(new DockerClient(context === "default" ? defaultAddress() : contextAddress(context)));
}

function write(out: string, files: ReadonlyMap<string, string>): void {
  // A folder's Terraform files are one configuration, so any of them is in the way.
  const taken = (source.list(out) ?? []).filter((name) => files.has(name) || /\.(tf|tofu)(\.json)?$/.test(name));
  if (taken.length > 0)
    abort(
      "Files are in the way",
      `${out} already has ${taken.join(", ")}. Nothing was written. Choose another folder.`,
    );
  mkdirSync(out, { recursive: true });
  for (const [name, text] of files)
    writeFileSync(join(out, name), text, { flag: "wx", mode: name === VALUES_FILE ? 0o600 : 0o666 });
}

export const convert: Command = {
  operands: "[FILE...]",
  flags: ["adopt", "out"],
  help: { out: ["DIR", "The folder to write to. Required."] },
  async run(flags, named) {
    const out =
      flags.text("out") ||
      abort("Missing -out option", "Say where the files go, as in: plandock convert -out=terraform");
    try {
      const { files, warnings } = convertCompose({
        source,
        folder: process.cwd(),
        out: real(resolve(out)),
        files: named,
        environment: process.env,
        existing: flags.isOn("adopt") ? await listOnHost() : undefined,
      });
      write(out, files);
      for (const warning of warnings) print(`Warning: ${lineOf(warning)}`);
      print(`${warnings.length ? "\n" : ""}Wrote ${[...files.keys()].join(", ")} to ${out}.`);
      if (files.has(VALUES_FILE)) print(`${VALUES_FILE} may hold secrets: keep it out of version control.`);
      if (flags.isOn("adopt"))
        print(
          "A plan now imports what runs, and replaces only what differs from the Compose files. Delete imports.tf after the apply.",
        );
    } catch (cause) {
      if (cause instanceof ProviderError) abort("Cannot list what runs", cause.message);
      if (!(cause instanceof DiagnosticError)) throw cause;
      for (const diagnostic of cause.diagnostics) printError(`Error: ${lineOf(diagnostic)}`);
      return 1;
    }
  },
};
