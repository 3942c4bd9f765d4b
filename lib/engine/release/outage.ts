import { setTimeout as sleep } from "node:timers/promises";
import type { Environment } from "@/lib/engine/environment";
import { Execution } from "@/lib/engine/execution";
import type { Diagnostic } from "@/lib/hcl/diagnostic";

/** Long enough for Docker to restart, or to come up after the worker on a machine that has just booted. */
export const OUTAGE_PATIENCE_MS = 120_000;
const RETRY_MS = 1000;

export const isOutage = (diagnostics: readonly Diagnostic[]): boolean =>
  diagnostics.some(({ code }) => code === "host-unreachable");

/**
 * Does work that must not be left half done and is safe to repeat. No request to stop ends it, and it begins again,
 * with new connections, while a host is away. Gives the problems of the last try.
 */
export async function despiteOutages(
  environment: Environment,
  work: (execution: Execution) => Promise<void>,
  patience = OUTAGE_PATIENCE_MS,
): Promise<Diagnostic[]> {
  for (let awaySince: number | undefined; ; await sleep(RETRY_MS)) {
    const execution = new Execution({ ...environment, signal: undefined });
    await execution.attempt(() => work(execution));
    const diagnostics = execution.diagnostics();
    if (!isOutage(diagnostics) || performance.now() - (awaySince ??= performance.now()) >= patience) return diagnostics;
  }
}
