import type { ContainerHealth } from "@/lib/server/health/health";

/** A container that has a problem, or of which nothing is known now. */
export type Trouble = Pick<ContainerHealth, "address" | "problem" | "stale">;

/** Those with a problem come first. */
export const troublesOf = (containers: readonly ContainerHealth[]): Trouble[] =>
  containers
    .filter(({ problem, stale }) => problem || stale)
    .map(({ address, problem, stale }) => ({ address, problem, stale }))
    .sort((one, other) => +!one.problem - +!other.problem);
