import { fork } from "node:child_process";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import type { Readable } from "node:stream";
import { createBirpc } from "birpc";
import { Refusal } from "@/lib/server/errors";
import { settings } from "@/lib/server/settings";
import type { Evaluator, Reporter } from "./evaluation/job";

const MEMORY_MB = 2048;

type Options = Readonly<{
  minutes: number;
  reporter?: Reporter;
  /** Lets the calls in flight finish. */
  stop?: AbortSignal;
  /** Ends the process at once. */
  kill?: AbortSignal;
}>;

const silent: Reporter = { event: () => {}, journal: () => Promise.reject(new Error("Only an apply has a journal.")) };

/** Runs `work` against a new child process, so that a configuration that loops or eats memory takes nothing else down. */
export async function inChild<Result>(
  { minutes, reporter = silent, stop, kill }: Options,
  work: (evaluator: Evaluator) => Promise<Result>,
): Promise<Result> {
  const child = fork(join(settings().home, "dist/evaluation.js"), {
    env: {} as NodeJS.ProcessEnv,
    execArgv: [`--max-old-space-size=${MEMORY_MB}`],
    serialization: "advanced",
    stdio: ["ignore", "ignore", "pipe", "ipc"],
  });
  const evaluator = createBirpc<Evaluator, Reporter>(reporter, {
    post: (message) => child.send(message, () => {}),
    on: (listener) => child.on("message", listener),
    eventNames: ["stop"],
    timeout: -1,
  });
  const end = (reason: Error): void => {
    evaluator.$close(reason);
    child.kill("SIGKILL");
  };

  const timer = setTimeout(
    () => end(new Refusal("too-large", `It took longer than the limit of ${minutes} min.`)),
    minutes * 60_000,
  );
  child.on("error", end);
  void text(child.stderr as Readable).then((output) =>
    end(
      output.includes("out of memory")
        ? new Refusal("too-large", `It needed more memory than the limit of ${MEMORY_MB} MB.`)
        : new Error(`The evaluation's process ended early. ${output}`),
    ),
  );

  const onAbort = (signal: AbortSignal | undefined, act: () => void): void =>
    signal?.aborted ? act() : signal?.addEventListener("abort", act);
  try {
    const result = work(evaluator);
    onAbort(stop, () => evaluator.$closed || void evaluator.stop());
    onAbort(kill, () => end(kill?.reason));
    return await result;
  } finally {
    clearTimeout(timer);
    child.kill("SIGKILL");
  }
}
