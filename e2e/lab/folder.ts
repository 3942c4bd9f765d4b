import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { expect, onTestFinished } from "vitest";

const CLI = resolve("bin/plandock.js");

/** A folder to run the CLI in, for the length of a test. It is also the CLI's home, so none of the user's files count. */
export function folder(files = {}) {
  const path = mkdtempSync(join(tmpdir(), "plandock-"));
  onTestFinished(() => rmSync(path, { recursive: true }));
  const env: NodeJS.ProcessEnv = {
    ...{ PATH: process.env.PATH, DOCKER_HOST: process.env.DOCKER_HOST },
    HOME: path,
  } as never;

  function write(contents) {
    for (const [name, content] of Object.entries<string>(contents)) {
      mkdirSync(dirname(join(path, name)), { recursive: true });
      writeFileSync(join(path, name), content);
    }
  }
  /** The output comes on one line, because diagnostics are wrapped. */
  const run = (command, ...args) =>
    new Promise<{ code: unknown; output: string }>((done) =>
      execFile(process.execPath, [CLI, command, "-no-color", ...args], { cwd: path, env }, (error, stdout, stderr) =>
        done({ code: error?.code ?? 0, output: (stdout + stderr).replace(/\s+/g, " ") }),
      ),
    );
  async function exits(expected, command, ...args) {
    const { code, output } = await run(command, ...args);
    expect(code, output).toBe(expected);
    return output;
  }

  write(files);
  return {
    path,
    env,
    write,
    exits,
    apply: (...args) => exits(0, "apply", "-auto-approve", ...args),
    failedApply: (...args) => exits(1, "apply", "-auto-approve", ...args),
    plansNothing: () => exits(0, "plan", "-detailed-exitcode"),
  };
}
