import { didYouMean } from "@/lib/hcl/suggest";
import { abort } from "./abort";

/** Every flag of every command: what its value is called (a switch has none), and its help. */
const flagTable = {
  adopt: ["", "Ask Docker what runs of the project, and add import blocks for it."],
  "allow-missing": ["", "Succeed even if the resource is not in state."],
  "auto-approve": ["", "Do not ask for approval."],
  backend: ["", "With =false, do not check the backend."],
  "backend-config": ["KEY=VALUE", "Not supported: write the settings in the backend block."],
  backup: ["PATH", 'Where to keep the previous state; "-" keeps none.'],
  check: ["", "Change nothing, and exit with 3 if a file is not formatted."],
  "compact-warnings": ["", "Show only the summaries of warnings."],
  destroy: ["", "Plan to destroy everything in state."],
  "detailed-exitcode": ["", "Exit with 0 for no changes, 1 for an error and 2 for changes."],
  diff: ["", "Show the changes."],
  "dry-run": ["", "Only say what would happen."],
  exclude: ["ADDRESS", "Leave out this object and what depends on it. Repeatable."],
  force: ["", "Go ahead even if objects would be forgotten."],
  get: ["", "With =false, fetch no modules."],
  id: ["ID", "Only the resources with this id."],
  input: ["", "With =false, never ask for a value."],
  json: ["", "Print JSON."],
  list: ["", "With =false, do not name the files that differ."],
  lock: ["", "With =false, do not lock the state."],
  "lock-timeout": ["DURATION", 'How long to wait for the lock, such as "30s".'],
  lockfile: ["MODE", 'With "readonly", install only what the lock file has, and leave it as it is.'],
  "migrate-state": ["", "No effect: only the local backend exists."],
  "no-color": ["", "Print no colour."],
  "or-create": ["", "Create the workspace if it does not exist."],
  out: ["PATH", "Save the plan, for apply."],
  parallelism: ["N", "How many operations run at once; 10 by default."],
  "plugin-dir": ["PATH", "Take plugins from this folder alone. Repeatable."],
  policy: ["PATH", "Also ask the rules in this .hcl file or folder. Repeatable."],
  raw: ["", "Print a string, number or bool as it is."],
  reconfigure: ["", "No effect: only the local backend exists."],
  recursive: ["", "Include subfolders."],
  refresh: ["", "With =false, do not look for changes made outside."],
  "refresh-only": ["", "Only bring the state up to date."],
  replace: ["ADDRESS", "Replace this instance even if nothing changed. Repeatable."],
  snapshots: ["WHICH", "For push: which volumes get a snapshot."],
  state: ["PATH", "Use this state file."],
  "state-out": ["PATH", "Write the resulting state here."],
  target: ["ADDRESS", "Limit the plan to this object and what it needs. Repeatable."],
  upgrade: ["", "Take the newest modules and plugins that the pins admit."],
  var: ["NAME=VALUE", "Set a variable. Repeatable."],
  "var-file": ["PATH", "Read variables from a file. Repeatable."],
  watch: ["DURATION", 'Watch what was started for this long, such as "30s", and undo the apply if it fails.'],
  write: ["", "With =false, print the result and leave the files alone."],
} as const;

export type FlagName = keyof typeof flagTable;

export class Flags {
  constructor(readonly given: readonly Readonly<{ name: FlagName; value: string }>[]) {}

  all(name: FlagName): string[] {
    return this.given.filter((flag) => flag.name === name).map(({ value }) => value);
  }

  text(name: FlagName): string | undefined {
    return this.all(name).at(-1);
  }

  isOn(name: FlagName, byDefault = false): boolean {
    const value = this.text(name);
    return value === undefined ? byDefault : /^[1t]/i.test(value);
  }
}

export type Command = Readonly<{
  /** What follows the options, such as `SOURCE DESTINATION` or `[ADDRESS...]`. */
  operands?: string;
  flags: readonly FlagName[];
  /** For a flag that means something else here. */
  help?: Partial<Record<FlagName, readonly [value: string, help: string]>>;
  /** Returns the exit code, if that is not 0. */
  run(flags: Flags, operands: readonly string[]): Promise<number | void>;
}>;

const misuse = (title: string, problem: string): never =>
  abort("Failed to parse command-line flags", `${problem}\n\nFor help, run:\n  plandock ${title} -help`);

/** As Terraform reads them: one dash or two, `=` or a space before a value, and no flags after the first operand. */
export function parseArguments(title: string, command: Command, words: readonly string[]): [Flags, string[]] {
  const rest = [...words];
  const given = [];
  while (/^-./.test(rest[0] ?? "")) {
    const word = rest.shift()!;
    if (word === "--") break;
    const [, typed, attached] = /^--?([^=]*)(?:=(.*))?$/s.exec(word)!;
    const name = command.flags.find((known) => known === typed);
    if (!name) return misuse(title, `flag provided but not defined: -${typed}${didYouMean(typed, command.flags)}`);
    const isSwitch = !flagTable[name][0];
    const value = attached ?? (isSwitch ? "true" : rest.shift()) ?? misuse(title, `flag needs an argument: -${name}`);
    if (isSwitch && !/^([01tf]|true|false)$/i.test(value)) misuse(title, `-${name} takes true or false.`);
    given.push({ name, value });
  }

  const expected = command.operands?.split(" ") ?? [];
  const usage = `Usage: plandock ${title} [options] ${command.operands ?? ""}`;
  if (rest.length < expected.filter((operand) => !operand.startsWith("[")).length) {
    abort("Missing command line arguments", usage);
  }
  if (rest.length > expected.length && !command.operands?.includes("...")) {
    abort("Too many command line arguments", `Options go first, and -chdir chooses the folder.\n\n${usage}`);
  }
  return [new Flags(given), rest];
}

export function commandHelp(title: string, summary: string, { flags, operands = "", help: own }: Command): string {
  const options = [...flags, "no-color" as const].sort().map((name) => {
    const [value, help] = own?.[name] ?? flagTable[name];
    return `  ${`-${name}${value && `=${value}`}`.padEnd(26)}${help}`;
  });
  const usage = `Usage: plandock [-chdir=DIR] ${title} [options] ${operands}`.trimEnd();
  return `${usage}\n\n  ${summary}.\n\nOptions:\n${options.join("\n")}`;
}

/** Splits `TF_CLI_ARGS` into words as a shell would, expanding nothing. */
export function shellWords(text: string): string[] {
  const unquote = (word: string): string =>
    word.replace(
      /'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs,
      (_, single, double, escaped) => single ?? escaped ?? double.replace(/\\(.)/gs, "$1"),
    );
  return text.match(/(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|\S)+/gs)?.map(unquote) ?? [];
}
