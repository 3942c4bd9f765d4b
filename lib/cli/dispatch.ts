import { DiagnosticError, error } from "@/lib/hcl/diagnostic";
import { adjustLimits } from "@/lib/hcl/limits";
import { didYouMean } from "@/lib/hcl/suggest";
import { print, printError, turnColourOff } from "./terminal";
import { abort } from "./terraform/abort";
import { endCommand } from "./terraform/cleanup";
import { type Command, commandHelp, parseArguments, shellWords } from "./terraform/flags";

const state = () => import("./terraform/commands/state");
const stateEdits = () => import("./terraform/commands/state-edit");
const workspace = () => import("./terraform/commands/workspace");

/** Each command is loaded only when it runs. scripts/bundle.mjs leaves three out of one bundle, by these paths. */
const commands = new Map<string, readonly [summary: string, load: () => Promise<Command>]>([
  [
    "init",
    ["Fetch the configuration's modules and plugins", async () => (await import("./terraform/commands/init")).init],
  ],
  [
    "validate",
    ["Check whether the configuration is valid", async () => (await import("./terraform/commands/validate")).validate],
  ],
  [
    "plan",
    ["Show the changes that the configuration asks for", async () => (await import("./terraform/commands/plan")).plan],
  ],
  ["apply", ["Make those changes", async () => (await import("./terraform/commands/apply")).apply]],
  ["destroy", ["Destroy everything in state", async () => (await import("./terraform/commands/apply")).destroy]],
  ["refresh", ["Bring the state up to date", async () => (await import("./terraform/commands/apply")).refresh]],
  ["console", ["Evaluate expressions", async () => (await import("./terraform/commands/console")).evaluateLines]],
  ["fmt", ["Rewrite files in the standard style", async () => (await import("./terraform/commands/fmt")).fmt]],
  [
    "graph",
    ["Print the dependency graph for Graphviz", async () => (await import("./terraform/commands/graph")).graph],
  ],
  [
    "import",
    ["Put an existing object under management", async () => (await import("./terraform/commands/import")).importObject],
  ],
  ["output", ["Show the output values", async () => (await import("./terraform/commands/output")).output]],
  ["show", ["Show the state or a saved plan", async () => (await import("./terraform/commands/show")).show]],
  [
    "review",
    [
      "Say why a saved plan changes things, and what it will break",
      async () => (await import("@/lib/cli/review")).review,
    ],
  ],
  ["convert", ["Write a configuration for Compose files", async () => (await import("@/lib/cli/convert")).convert]],
  ["state list", ["List the resources in state", async () => (await state()).list]],
  ["state show", ["Show one resource", async () => (await state()).show]],
  ["state pull", ["Print the state file", async () => (await state()).pull]],
  ["state push", ["Replace the state with a file's", async () => (await stateEdits()).push]],
  ["state mv", ["Give objects a new address", async () => (await stateEdits()).move]],
  ["state rm", ["Forget objects without destroying them", async () => (await stateEdits()).remove]],
  ["taint", ["Mark an instance for replacement", async () => (await stateEdits()).taint]],
  ["untaint", ["Take that mark away", async () => (await stateEdits()).untaint]],
  ["workspace list", ["List this folder's workspaces", async () => (await workspace()).list]],
  ["workspace show", ["Print the current workspace's name", async () => (await workspace()).show]],
  ["workspace new", ["Create a workspace and switch to it", async () => (await workspace()).create]],
  ["workspace select", ["Switch to a workspace", async () => (await workspace()).select]],
  ["workspace delete", ["Delete a workspace", async () => (await workspace()).remove]],
  ["version", ["Show the version", async () => (await import("./terraform/commands/version")).version]],
]);

const serverCommands = new Map([
  ["serve", "Run the dashboard and a worker"],
  ["worker", "Run one more worker"],
  ["push", "Upload this folder to a dashboard as a run"],
  ["admin", "Add accounts and API tokens, back up and restore"],
]);

function overview(group?: string): string {
  const rows = (entries: Iterable<readonly [string, string]>): string =>
    Array.from(entries, ([name, summary]) => `  ${name.padEnd(18)}${summary}`).join("\n");
  const own = Array.from(commands, ([name, [summary]]) => [name, summary] as const);
  const usage = "Usage: plandock [-chdir=DIR] COMMAND [-help] [options]";
  if (group) return `${usage}\n\n${rows(own.filter(([name]) => name.startsWith(`${group} `)))}`;
  return `${usage}\n\nThe dashboard:\n${rows(serverCommands)}\n\nIn a folder of Terraform files:\n${rows(own)}`;
}

const isHelp = (word: string): boolean => /^--?h(elp)?$/.test(word);

function changeFolder(folder: string): void {
  try {
    process.chdir(folder);
  } catch (cause) {
    abort("Invalid -chdir option", `${(cause as Error).message}. Write it as -chdir=FOLDER.`);
  }
}

async function run(argv: readonly string[]): Promise<number> {
  const words = [...argv];
  if (words[0]?.startsWith("-chdir")) changeFolder(words.shift()!.slice("-chdir=".length));
  if (/^--?v(ersion)?$/.test(words[0])) words[0] = "version";

  if (serverCommands.has(words[0])) return (await import("./server-main")).serverCommand(words);

  const group = words[0] === "state" || words[0] === "workspace" ? words[0] : undefined;
  const title = words.splice(0, group ? 2 : 1).join(" ");
  const [summary, load] = commands.get(title) ?? [];
  if (!summary || !load) {
    if (argv.some(isHelp)) {
      print(overview(group));
      return 0;
    }
    const unknown = `Plandock has no command named "${title}".${didYouMean(title, [...commands.keys(), ...serverCommands.keys()])}\n\n`;
    printError((title && title !== group ? unknown : "") + overview(group));
    return 1;
  }

  const command = await load();
  if (words.some(isHelp)) {
    print(commandHelp(title, summary, command));
    return 0;
  }
  const { env } = process;
  adjustLimits(env);
  const preset = [env[`TF_CLI_ARGS_${title.replace(" ", "_")}`], env.TF_CLI_ARGS].flatMap((text) =>
    shellWords(text ?? ""),
  );
  const all = [...preset, ...words];
  const remaining = all.filter((word) => !/^--?no-color$/.test(word));
  if (remaining.length < all.length) turnColourOff();
  return (await command.run(...parseArguments(title, command, remaining))) ?? 0;
}

/** Runs a command line and gives its exit code. */
export async function dispatch(argv: readonly string[]): Promise<number> {
  try {
    return await run(argv);
  } catch (cause) {
    const { printDiagnostics } = await import("./terraform/text/diagnostics");
    const { syscall, message } = cause as NodeJS.ErrnoException;
    if (cause instanceof DiagnosticError) printDiagnostics(cause.diagnostics);
    else if (syscall)
      printDiagnostics([error(undefined, "Cannot use a file", `${message}. Check the path and its permissions.`)]);
    else throw cause;
    return 1;
  } finally {
    await endCommand();
  }
}
