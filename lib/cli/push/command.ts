import type { Command } from "commander";
import { type FlagName, Flags } from "@/lib/cli/terraform/flags";

/** These flags go to the server as fields of the same names. */
const PLAN_FLAGS = [
  ["var", "<name=value>", "set a variable; repeatable"],
  ["var-file", "<path>", "read variables from a file; repeatable"],
  ["target", "<address>", "limit the plan to this object and what it needs; repeatable"],
  ["exclude", "<address>", "leave out this object and what depends on it; repeatable"],
  ["replace", "<address>", "replace this instance; repeatable"],
  ["destroy", "[true|false]", "plan to destroy everything in state"],
  ["refresh-only", "[true|false]", "only bring the state up to date"],
  ["refresh", "[true|false]", "with false, do not look for changes made outside"],
  [
    "snapshots",
    "<which>",
    "snapshot volumes that are erased (the default), replaced containers' too, or none: erased|replaced|none",
  ],
] as const;

const EPILOGUE = `
It reads the server's address from PLANDOCK_URL and an API token from PLANDOCK_TOKEN.
Options take one dash or two.

Exit codes:
  0  planned, previewed, applied, nothing to change, or for --plan approved
  1  the run failed, or could not be made or followed
  2  discarded or canceled
  3  stale: the workspace changed, the run was planned again, or a newer plan was imported`;

export type PushOptions = Readonly<{
  workspace: string;
  message?: string;
  include?: string[];
  plan?: string;
  configuration: boolean;
  planOnly?: boolean;
  wait?: boolean;
  markdown?: string;
}>;

export function addPushCommand(program: Command): Command {
  const push = program
    .command("push")
    .description("upload this folder as a run, and print its plan")
    .requiredOption("--workspace <name>", "the workspace to plan in")
    .option("--message <text>", "what the run is for (default: the git commit's subject)")
    .option("--include <path...>", "also send these files or folders from outside this one")
    .option(
      "--plan <file>",
      "review this output of `terraform show -json PLAN` in place of planning; - reads standard input",
    )
    .option("--no-configuration", "with --plan, send none of this folder")
    .option("--plan-only", "make a run that can never be approved or applied, as for a pull request")
    .option("--wait", "follow the run through its approval and apply, until it ends")
    .option("--markdown <file>", "write the summary there as Markdown")
    .addHelpText("after", EPILOGUE);

  // Commander keeps no order between options, and the last of -var and -var-file wins.
  const given: { name: FlagName; value: string }[] = [];
  for (const [name, operand, help] of PLAN_FLAGS) {
    push
      .option(`--${name} ${operand}`, help)
      .on(`option:${name}`, (value) => given.push({ name, value: value ?? "true" }));
  }
  return push.action(async (options: PushOptions) => {
    process.exitCode = await (await import("./push")).push(options, new Flags(given));
  });
}

/** Terraform writes its options with one dash. */
export function withDoubleDashes({ options }: Command, words: readonly string[]): string[] {
  const known = new Set(["--help", ...options.map(({ long }) => long)]);
  return words.map((word) => (known.has(`-${word.split("=")[0]}`) ? `-${word}` : word));
}
