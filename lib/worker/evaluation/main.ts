// The child process in which one configuration is evaluated.
import { createBirpc } from "birpc";
import { apply, settle } from "./apply";
import { probe } from "./hosts";
import type { Evaluator, Job, Reporter } from "./job";
import { inspect, plan } from "./plan";
import { Session } from "./session";

const stopping = new AbortController();
const session = (job: Job): Session => new Session(job, { reporter, signal: stopping.signal });

const evaluator: Evaluator = {
  inspect: async (job) => inspect(session(job)),
  plan: (job, state, options) => plan(session(job), state, options),
  apply: (job, approved) => apply(session(job), approved),
  settle: (job, approved, journal) => settle(session(job), approved, journal),
  probe,
  stop() {
    stopping.abort();
    reporter.event({ kind: "progress", message: "Starting nothing more, and waiting for the steps in flight." });
  },
};

const reporter: Reporter = createBirpc<Reporter, Evaluator>(evaluator, {
  post: (message) => process.send?.(message),
  on: (listener) => process.on("message", listener),
  eventNames: ["event"],
  timeout: -1,
});

// With no worker to record them, no more changes may be made.
process.on("disconnect", () => process.exit(1));
// A terminal sends Ctrl+C to the whole process group. The worker decides how this one ends.
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => {});
