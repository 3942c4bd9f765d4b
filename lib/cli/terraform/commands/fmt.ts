import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { print, write } from "@/lib/cli/terminal";
import { abort } from "@/lib/cli/terraform/abort";
import type { Command, Flags } from "@/lib/cli/terraform/flags";
import { printDiagnostics } from "@/lib/cli/terraform/text/diagnostics";
import { DiagnosticError } from "@/lib/hcl/diagnostic";
import { format } from "@/lib/hcl/format";
import { sourceFile } from "@/lib/hcl/text";

const extensions = /\.(tf|tofu|tfvars|tftest\.hcl)$/;

const filesIn = (folder: string, recursive: boolean): string[] =>
  readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !/^[.#]/.test(name))
    .sort((one, other) => (one.name < other.name ? -1 : 1))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return recursive ? filesIn(path, true) : [];
      return extensions.test(path) ? [path] : [];
    });

function filesAt(target: string, recursive: boolean): string[] {
  if (target === "-") return [target];
  const found =
    statSync(target, { throwIfNoEntry: false }) ?? abort(`No file or directory at ${target}`, "Check the path.");
  if (found.isDirectory()) return filesIn(target, recursive);
  return extensions.test(target)
    ? [target]
    : abort("Cannot format this file", `${target} is not a .tf, .tofu or .tfvars file.`);
}

async function printDiff(name: string, before: string, after: string): Promise<void> {
  const { createTwoFilesPatch } = await import("diff");
  const patch = createTwoFilesPatch(`old/${name}`, `new/${name}`, before, after, undefined, undefined, { context: 3 });
  // As `diff -u` prints it: no banner, and no length on a range of one line.
  write(patch.replace(/^=+\n/, "").replace(/^@@.*/gm, (header) => header.replace(/,1\b/g, "")));
}

/** Whether the file was already formatted. */
async function formatFile(path: string, flags: Flags): Promise<boolean> {
  const isStandardInput = path === "-";
  const name = isStandardInput ? "<stdin>" : path;
  const bytes = isStandardInput ? await buffer(process.stdin) : readFileSync(path);
  const [before, after] = [bytes.toString(), format(sourceFile(name, bytes))];
  const [checks, shows] = [flags.isOn("check"), flags.isOn("diff")];
  const lists = !isStandardInput && flags.isOn("list", true);
  const writes = !isStandardInput && !checks && flags.isOn("write", true);
  if (before !== after) {
    if (lists) print(name);
    if (writes) writeFileSync(path, after);
    if (shows) await printDiff(name, before, after);
  }
  if (!lists && !writes && !shows && !checks) write(after.endsWith("\n") ? after : `${after}\n`);
  return before === after;
}

export const fmt: Command = {
  operands: "[PATH...]",
  flags: ["check", "diff", "list", "write", "recursive"],
  async run(flags, targets) {
    let [isFormatted, hasFailed] = [true, false];
    async function attempt(work: () => Promise<void>): Promise<void> {
      await work().catch((cause) => {
        if (!(cause instanceof DiagnosticError)) throw cause;
        printDiagnostics(cause.diagnostics);
        hasFailed = true;
      });
    }
    await attempt(async () => {
      for (const path of (targets.length > 0 ? targets : ["."]).flatMap((target) =>
        filesAt(target, flags.isOn("recursive")),
      )) {
        await attempt(async () => {
          if (!(await formatFile(path, flags))) isFormatted = false;
        });
      }
    });
    return hasFailed ? 2 : !isFormatted && flags.isOn("check") ? 3 : 0;
  },
};
