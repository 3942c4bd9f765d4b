import { mkdirSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { convertCompose, VALUES_FILE } from "@/lib/compose/convert";
import type { Source } from "@/lib/compose/load";
import { type Diagnostic, DiagnosticError } from "@/lib/hcl/diagnostic";
import { positionAt } from "@/lib/hcl/source";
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

/** The line itself is not quoted, as it may hold a password. */
function lineOf({ severity, summary, detail, span }: Diagnostic): string {
  const place = span ? `${span.file.name}:${positionAt(span.file, span.start).line}: ` : "";
  return `${severity === "error" ? "Error" : "Warning"}: ${place}${summary}: ${detail}`;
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
  flags: ["out"],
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
      });
      write(out, files);
      for (const warning of warnings) print(lineOf(warning));
      print(`${warnings.length ? "\n" : ""}Wrote ${[...files.keys()].join(", ")} to ${out}.`);
      if (files.has(VALUES_FILE)) print(`${VALUES_FILE} may hold secrets: keep it out of version control.`);
    } catch (cause) {
      if (!(cause instanceof DiagnosticError)) throw cause;
      for (const diagnostic of cause.diagnostics) printError(lineOf(diagnostic));
      return 1;
    }
  },
};
