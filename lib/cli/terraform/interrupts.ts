import { printError } from "@/lib/cli/terminal";

/** Runs work that a first SIGINT or SIGTERM asks to stop. A second one ends the process, and the journal covers that. */
export async function interruptible<Result>(work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
  const controller = new AbortController();
  function interrupt(): void {
    if (controller.signal.aborted) {
      printError("\nStopping at once. The next command will record what was in flight.");
      process.exit(1);
    }
    printError("\nInterrupt received.\nFinishing the calls in flight. Interrupt again to stop at once.");
    controller.abort();
  }
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  try {
    return await work(controller.signal);
  } finally {
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
  }
}
