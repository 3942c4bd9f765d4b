import { join } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { DiagnosticError } from "@/lib/hcl/diagnostic";
import { Refusal } from "@/lib/server/errors";
import { addAdminCommands } from "./admin";
import { addPushCommand, withDoubleDashes } from "./push/command";
import { explainSqliteFailure } from "./sqlite-binary";

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65535) throw new InvalidArgumentError("A port is a number up to 65535.");
  return Number(text);
}

/** `serve`, `worker`, `admin` and `push`: the commands that are Plandock's own, with double-dash flags. */
export async function serverCommand(argv: readonly string[]): Promise<number> {
  // Bundled, this file is in dist/.
  process.env.PLANDOCK_HOME = join(import.meta.dirname, "..");

  const program = new Command("plandock").hook("preAction", (_program, command) => {
    const { data } = command.opts<{ data?: string }>();
    if (data) process.env.PLANDOCK_DATA = data;
  });
  const withData = (command: Command): Command =>
    command.option("--data <dir>", "the data folder (default: PLANDOCK_DATA, or ./data)");

  withData(program.command("serve"))
    .description("serve the dashboard, with a worker")
    .option("--port <port>", "the port to listen on", parsePort, 3000)
    .option("--host <host>", "the address to listen on", "127.0.0.1")
    .option("--no-worker", "leave the runs to other processes")
    .action(async (options) => (await import("./serve")).serve(options));
  withData(program.command("worker"))
    .description("run one more worker")
    .action(async () => (await import("./worker")).work());
  addAdminCommands(
    program.command("admin").description("manage accounts and backups, with or without a running server"),
    withData,
  );
  const push = addPushCommand(program);

  try {
    await program.parseAsync(argv[0] === "push" ? withDoubleDashes(push, argv) : argv, { from: "user" });
    return Number(process.exitCode ?? 0);
  } catch (error) {
    // This file's bundle has a DiagnosticError of its own, which `dispatch` would not know.
    if (error instanceof DiagnosticError) {
      (await import("./terraform/text/diagnostics")).printDiagnostics(error.diagnostics);
      return 1;
    }
    const message = error instanceof Refusal ? error.message : explainSqliteFailure(error);
    if (!message) throw error;
    console.error(`Error: ${message}`);
    return 1;
  }
}
