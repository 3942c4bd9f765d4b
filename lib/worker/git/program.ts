import { spawn } from "node:child_process";
import { mkdtemp, readdir, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Refusal } from "@/lib/server/errors";
import { settings } from "@/lib/server/settings";

const PREFIX = "plandock-git-";
const ABANDONED_MS = 3600_000;
const MOST_OUTPUT_BYTES = 64 * 2 ** 20;
const KEPT_ERROR_LENGTH = 8000;

export type Call = Readonly<{
  folder: string;
  env?: Readonly<Record<string, string | undefined>>;
  input?: string;
  mostBytes?: number;
  /** It ends the program, and its reason is what the call fails with. */
  signal?: AbortSignal;
}>;

export type Exit = Readonly<{ code: number | null; output: Buffer; errors: string }>;

/** Runs git or one of OpenSSH's programs under the time limit, with nothing of the server's environment but its path. */
export function runProgram(program: string, args: readonly string[], call: Call): Promise<Exit> {
  const { folder, input, signal, mostBytes = MOST_OUTPUT_BYTES } = call;
  const { fetchSeconds } = settings().limits;
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const env = { PATH: process.env.PATH, HOME: folder, LC_ALL: "C", ...call.env } as unknown as NodeJS.ProcessEnv;
    // In a group of its own, so that its helpers end with it, and with no terminal to ask for a password on.
    const child = spawn(program, args, { cwd: folder, env, detached: true });
    const chunks: Buffer[] = [];
    let [bytes, errors] = [0, ""];
    let stopped: unknown;
    function stop(reason: unknown): void {
      stopped ??= reason;
      try {
        process.kill(-child.pid!);
      } catch {
        // It has ended already.
      }
    }
    const late = `${program} took over ${fetchSeconds} s, the limit that PLANDOCK_MAX_FETCH_SECONDS sets.`;
    const timer = setTimeout(() => stop(new Refusal("unavailable", late)), fetchSeconds * 1000);
    const abort = (): void => stop(signal!.reason);
    signal?.addEventListener("abort", abort);
    child.stdout.on("data", (chunk: Buffer) => {
      if ((bytes += chunk.length) <= mostBytes) chunks.push(chunk);
      else stop(new Refusal("too-large", "The repository has too many files or branches to list."));
    });
    child.stderr.on("data", (chunk: Buffer) => (errors = (errors + chunk).slice(-KEPT_ERROR_LENGTH)));
    child.stdin?.on("error", () => {}).end(input);
    child.on("error", ({ code }: NodeJS.ErrnoException) => {
      const why = code === "ENOENT" ? "Install it where the worker runs." : `The system said ${code}.`;
      stopped = new Refusal("unavailable", `The worker cannot start ${program}. ${why}`);
    });
    child.on("close", (code) => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
      if (stopped) reject(stopped);
      else resolve({ code, output: Buffer.concat(chunks), errors });
    });
  });
}

/** A folder that only the server's user can enter, for as long as `work` takes. */
export async function inPrivateFolder<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = await mkdtemp(join(tmpdir(), PREFIX));
  return work(folder).finally(() => rm(folder, { recursive: true, force: true, maxRetries: 3 }));
}

/** A worker that was killed leaves its folders, and a credential in each. */
export async function removeAbandonedFolders(): Promise<void> {
  for (const name of (await readdir(tmpdir())).filter((one) => one.startsWith(PREFIX))) {
    const found = await stat(join(tmpdir(), name)).catch(() => undefined);
    if (found && found.uid === process.getuid?.() && found.mtimeMs < Date.now() - ABANDONED_MS)
      await rm(join(tmpdir(), name), { recursive: true, force: true });
  }
}
