import { getPriority } from "node:os";
import { expect, test } from "vitest";
import { withDatabase } from "@/lib/server/testing";
import { takeProcess } from "./processes";

withDatabase();

const stepsBelowUs = ({ child }) => getPriority(child.pid) - getPriority();

async function end(evaluations) {
  for (const { child } of evaluations) child.kill("SIGKILL");
  await Promise.all(evaluations.map(({ ended }) => ended));
}

test("evaluations that start together share one's part of the processor, and a later one has it all", async () => {
  const burst = [1, 2, 3, 4].map(() => takeProcess());
  const shared = burst.map(stepsBelowUs);
  await end(burst);
  const later = takeProcess();
  const alone = stepsBelowUs(later);
  await end([later]);
  const steps = Math.min(5, 19 - getPriority());
  expect({ shared, alone }).toEqual({ shared: [steps, steps, steps, steps], alone: 0 });
});
