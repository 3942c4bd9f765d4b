import { type ChildProcess, fork } from "node:child_process";
import { getPriority, setPriority } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { Refusal } from "@/lib/server/errors";
import { settings } from "@/lib/server/settings";

const atWork = new Set<ChildProcess>();

/** It never raises a priority, which only root may do. */
export const giveWay = (pid: number, steps: number): void =>
  setPriority(pid, Math.max(getPriority(pid), Math.min(getPriority() + steps, 19)));

/**
 * A step of niceness divides a thread's share of the processor by 1.25, so however many evaluations are at work,
 * their main threads together get about as much as one would.
 */
function shareProcessor(): void {
  const steps = Math.round(Math.log(atWork.size) / Math.log(1.25));
  for (const { pid, connected } of atWork) {
    try {
      if (pid && connected) giveWay(pid, steps);
    } catch {
      // It has just ended.
    }
  }
}

/** `ended` tells why, should the process end by itself. */
export type Evaluation = Readonly<{ child: ChildProcess; ended: Promise<Error> }>;

export const overLimit = (what: string, setting: string): Refusal =>
  new Refusal("too-large", `It ${what}. If that is as intended, an admin can raise ${setting}.`);

function start(...flags: string[]): Evaluation {
  const { home, limits, languageLimits } = settings();
  const { memoryMb, computeSeconds } = limits;
  const child = fork(
    join(home, "dist/evaluation.js"),
    [JSON.stringify({ ...limits, languageLimits, parent: process.pid }), ...flags],
    {
      env: {} as NodeJS.ProcessEnv,
      execArgv: [`--max-old-space-size=${memoryMb}`],
      serialization: "advanced",
      stdio: ["ignore", "ignore", "pipe", "ipc"],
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
  return { child, ended };
}

/** With more at work the processor is short, and a spare's start would compete with them at full priority. */
const MOST_AT_WORK_BESIDE_SPARE = 3;

let spare: Evaluation | undefined;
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
  if (keepsSpare && atWork.size <= MOST_AT_WORK_BESIDE_SPARE) spare ??= start("spare");
}

/** A process serves one job, so nothing of one workspace's is left in it for the next. */
export function takeProcess(): Evaluation {
  const taken = spare?.child.connected ? spare : start();
  spare = undefined;
  atWork.add(taken.child);
  shareProcessor();
  void taken.ended.then(() => {
    atWork.delete(taken.child);
    prepareSpare();
  });
  return taken;
}
