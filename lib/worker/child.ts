import { createBirpc } from "birpc";
import type { Decision } from "@/lib/engine/release/watch";
import { channelOver } from "@/lib/jobs/channel";
import type { Registrar } from "@/lib/jobs/hosts";
import type { Evaluator, Parent, Reporter } from "@/lib/jobs/job";
import type { SnapshotRecorder } from "@/lib/jobs/snapshots";
import { Refusal, toRefusal } from "@/lib/server/errors";
import { settings } from "@/lib/server/settings";
import { installPinned } from "./plugins/cache";
import { overLimit, takeProcess } from "./processes";

type Options = Readonly<{
  minutes: number;
  /** The variable that sets `minutes`, if one does. */
  setting?: string;
  reporter?: Reporter;
  /** Needed by whatever reads objects on a host. */
  registrar?: Registrar;
  /** Needed by an apply. */
  recorder?: SnapshotRecorder;
  /** Lets the calls in flight finish. */
  stop?: AbortSignal;
  /** Ends the watch. Its reason is the Decision. */
  decided?: AbortSignal;
  /** Ends the process at once. */
  kill?: AbortSignal;
}>;

export const planTime = (): Options => ({
  minutes: settings().limits.planMinutes,
  setting: "PLANDOCK_MAX_PLAN_MINUTES",
});

const silent: Reporter = {
  event: () => {},
  journal: () => Promise.reject(new Error("Only an apply has a journal.")),
  openWatch: () => {},
  closeWatch: () => Promise.reject(new Error("Only an apply has a watch.")),
};

const install: Parent["install"] = (plugin) =>
  installPinned(plugin).then(
    (found) => ({ found }),
    (error: unknown) => ({ failure: toRefusal(error).message }),
  );

/** Runs `work` against a new child process, so that a configuration that loops or eats memory takes nothing else down. */
export async function inChild<Result>(
  { minutes, setting, reporter = silent, registrar, recorder, stop, decided, kill }: Options,
  work: (evaluator: Evaluator) => Promise<Result>,
): Promise<Result> {
  const { child, socket, ended } = takeProcess();
  const evaluator = createBirpc<
    Evaluator,
    Omit<Parent, keyof SnapshotRecorder> & Partial<Registrar & SnapshotRecorder>
  >(
    { ...reporter, ...registrar, ...recorder, install },
    { ...channelOver(socket), eventNames: ["stop", "decide"], timeout: -1 },
  );
  const end = (reason: Error): void => {
    evaluator.$close(reason);
    child.kill("SIGKILL");
  };

  const overdue = `took longer than the limit of ${minutes} min`;
  const timer = setTimeout(
    () => end(setting ? overLimit(overdue, setting) : new Refusal("too-large", `It ${overdue}.`)),
    minutes * 60_000,
  );
  void ended.then(end);

  const over = new AbortController();
  const onAbort = (signal: AbortSignal | undefined, act: () => void): void =>
    signal?.aborted ? act() : signal?.addEventListener("abort", act, { signal: over.signal });
  try {
    const result = work(evaluator);
    onAbort(stop, () => evaluator.$closed || void evaluator.stop());
    onAbort(decided, () => evaluator.$closed || void evaluator.decide(decided?.reason as Decision));
    onAbort(kill, () => end(kill?.reason));
    return await result;
  } finally {
    clearTimeout(timer);
    over.abort();
    child.kill("SIGKILL");
  }
}
