import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import type { Provider } from "@/lib/engine/provider";
import { computed, optional, required } from "@/lib/providers/sdk/fields";
import { defineProvider } from "@/lib/providers/sdk/provider";
import { defineDataSource } from "@/lib/providers/sdk/resource";
import { failCall } from "@/lib/providers/sdk/validation";
import { t } from "@/lib/values/type";
import { fileDataSource, fileResource } from "./files";

const command = defineDataSource({
  schema: {
    command: required(t.string),
    arguments: optional(t.list(t.string)),
    stdin: optional(t.string),
    working_directory: optional(t.string),
    allow_non_zero_exit_code: optional(t.bool),
    exit_code: computed(t.number),
    stdout: computed(t.string),
    stderr: computed(t.string),
  },
  async read(_client, config, { signal }) {
    const child = spawn(config.command, config.arguments ?? [], { cwd: config.working_directory, signal });
    // A command may end without reading its input.
    child.stdin.on("error", () => {}).end(config.stdin);
    const [[code], stdout, stderr] = await Promise.all([
      once(child, "close"),
      text(child.stdout),
      text(child.stderr),
    ]).catch((cause: Error) =>
      failCall("Command Lookup Failed", `${cause.message}. Check command and working_directory.`, ["command"]),
    );
    if (code !== 0 && !config.allow_non_zero_exit_code) {
      failCall(
        "Command Execution Failed",
        `It ended with exit code ${code}. Set allow_non_zero_exit_code to accept that.\n\n${stderr}`,
      );
    }
    return { exit_code: code ?? -1, stdout: stdout || undefined, stderr: stderr || undefined };
  },
});

export const localProvider = (): Provider =>
  defineProvider({
    version: "2.9.0",
    resources: {
      local_file: fileResource({ sensitive: false }),
      local_sensitive_file: fileResource({ sensitive: true }),
    },
    dataSources: {
      local_command: command,
      local_file: fileDataSource({ sensitive: false }),
      local_sensitive_file: fileDataSource({ sensitive: true }),
    },
  });
