import { getPriority } from "node:os";
import { expect, test } from "vitest";
import { withDatabase } from "@/lib/server/testing";
import { keepSpareProcess, takeProcess } from "./processes";

withDatabase();

const stepsBelowUs = ({ child }) => getPriority(child.pid) - getPriority();

function end({ child, ended }) {
  child.kill("SIGKILL");
  return ended;
}

test("evaluations that start together share one's part of the processor, and a later one has it all", async () => {
  const shutdown = new AbortController();
  keepSpareProcess(shutdown.signal);
  const burst = [1, 2, 3, 4].map(() => takeProcess());
  const shared = burst.map(stepsBelowUs);
  // The first to end leaves a new spare process, while the others still run.
  for (const evaluation of burst) await end(evaluation);
  const later = takeProcess();
  const alone = stepsBelowUs(later);
  shutdown.abort();
  await end(later);
  const steps = Math.min(6, 19 - getPriority());
  expect({ shared, alone }).toEqual({ shared: [steps, steps, steps, steps], alone: 0 });
});
