import { type ChildProcess, fork } from "node:child_process";
import { join } from "node:path";
import type { Duplex, Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { CHANNEL_FD } from "@/lib/jobs/channel";
import { authorityVariables } from "@/lib/network/authorities";
import { proxyVariables } from "@/lib/network/proxy";
import { Refusal } from "@/lib/server/errors";
import { settings } from "@/lib/server/settings";

/** `ended` tells why, should the process end by itself. */
export type EvaluationProcess = Readonly<{ child: ChildProcess; socket: Duplex; ended: Promise<Error> }>;

export const overLimit = (what: string, setting: string): Refusal =>
  new Refusal("too-large", `It ${what}. If that is as intended, an admin can raise ${setting}.`);

function start(): EvaluationProcess {
  const { home, limits, languageLimits } = settings();
  const { memoryMb, computeSeconds } = limits;
  const child = fork(
    join(home, "bin/plandock.js"),
    [JSON.stringify({ ...limits, languageLimits, parent: process.pid }), "evaluation"],
    {
      env: { ...proxyVariables(), ...authorityVariables() } as NodeJS.ProcessEnv,
      execArgv: [`--max-old-space-size=${memoryMb}`],
      // Node's IPC only tells each side that the other has gone.
      stdio: ["ignore", "ignore", "pipe", "ipc", "pipe"],
    },
  );

  function explain(output: string): Error {
    if (output.includes("out of memory"))
      return overLimit(`needed more memory than the limit of ${memoryMb} MB`, "PLANDOCK_MAX_MEMORY_MB");
    if (output.includes("out of time"))
      return overLimit(`computed for over ${computeSeconds} s without a pause`, "PLANDOCK_MAX_COMPUTE_SECONDS");
    return output
      ? new Error(`The evaluation's process ended early. ${output}`)
      : new Refusal("unavailable", "Its process was killed, perhaps because the machine ran short of memory.");
  }
  const ended = new Promise<Error>((resolve) => {
    child.on("error", resolve);
    text(child.stderr as Readable).then((output) => resolve(explain(output)), resolve);
  });
  // A write to a process that has ended fails, and `ended` says why better.
  return { child, socket: (child.stdio[CHANNEL_FD] as Duplex).on("error", () => {}), ended };
}

let spare: EvaluationProcess | undefined;
let keepsSpare = false;

/** Starting a process takes longer than most plans do, so a worker has the next one waiting. */
export function keepSpareProcess(until: AbortSignal): void {
  keepsSpare = !until.aborted;
  until.addEventListener("abort", () => {
    keepsSpare = false;
    spare?.child.kill("SIGKILL");
    spare = undefined;
  });
  prepareSpare();
}

function prepareSpare(): void {
  if (keepsSpare) spare ??= start();
}

/** A process serves one job, so nothing of one workspace's is left in it for the next. */
export function takeProcess(): EvaluationProcess {
  const taken = spare?.child.connected ? spare : start();
  spare = undefined;
  void taken.ended.then(prepareSpare);
  // A job that waits on a silent host must not leave the next one to start its own process.
  setTimeout(prepareSpare, 1000).unref();
  return taken;
}
