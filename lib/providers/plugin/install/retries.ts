// What is tried again, how often and how soon follows OpenTofu's defaults.
import { setTimeout as sleep } from "node:timers/promises";
import { type Diagnostic, DiagnosticError } from "@/lib/hcl/diagnostic";

const LONGEST_WAIT_SECONDS = 30;

const RETRIES = {
  document: ["TF_REGISTRY_DISCOVERY_RETRY", 1],
  package: ["TF_PROVIDER_DOWNLOAD_RETRY", 2],
} as const;

/** A failure that may pass. `retryAfter` is the server's header. */
export class TransientError extends DiagnosticError {
  constructor(
    diagnostic: Diagnostic,
    readonly retryAfter?: string | null,
  ) {
    super([diagnostic]);
  }
}

export const isTransientStatus = (status: number): boolean => status === 429 || (status >= 500 && status !== 501);

/** A connection that failed or broke. A bad certificate, or a name that does not exist, stays as it is. */
export function isTransientFailure(thrown: unknown): boolean {
  const { code, cause } = thrown as NodeJS.ErrnoException;
  const pattern = /^(ECONN(RESET|REFUSED)|EPIPE|ETIMEDOUT|EAI_AGAIN|UND_ERR_(SOCKET|CONNECT_TIMEOUT))$/;
  return pattern.test(String(code)) || (cause instanceof Error && isTransientFailure(cause));
}

const wholeNumber = (text?: string | null): number | undefined =>
  text && /^\d+$/.test(text) ? Number(text) : undefined;

export async function withRetries<Result>(
  kind: keyof typeof RETRIES,
  signal: AbortSignal | undefined,
  attempt: () => Promise<Result>,
): Promise<Result> {
  const [variable, usual] = RETRIES[kind];
  const most = wholeNumber(process.env[variable]) ?? usual;
  for (let retries = 0; ; retries++) {
    try {
      return await attempt();
    } catch (thrown) {
      if (!(thrown instanceof TransientError) || most === 0) throw thrown;
      const [last] = thrown.diagnostics;
      if (retries === most)
        throw new DiagnosticError([{ ...last, detail: `${last.detail} It was tried ${most + 1} times.` }]);
      const seconds = Math.min(wholeNumber(thrown.retryAfter) ?? 2 ** retries, LONGEST_WAIT_SECONDS);
      await sleep(seconds * 1000, undefined, { signal }).catch(() => Promise.reject(thrown));
    }
  }
}
