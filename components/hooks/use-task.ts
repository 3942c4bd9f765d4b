import { useRouter } from "next/navigation";
import { useState, useTransition } from "react";
import { RequestFailure } from "./requests";

export { dataOf } from "./requests";

const UNREADABLE = "The browser could not read a file. It may have changed since you chose it, so choose it again.";

/** `isOutdated` says that the error came of the page showing what is no longer so. */
export type Task = Readonly<{
  busy: boolean;
  error?: string;
  isOutdated: boolean;
  /** The field that the error is about. */
  field?: string;
  run(work: () => Promise<unknown>): void;
}>;

/** Tracks work that calls the server. With `refresh`, the page's data is loaded again once it is done. */
export function useTask({
  refresh = true,
  onError,
}: Readonly<{ refresh?: boolean; onError?(message: string): void }> = {}): Task {
  const router = useRouter();
  const [busy, startTransition] = useTransition();
  const [error, setError] = useState<Error>();
  const run = (work: () => Promise<unknown>): void => {
    setError(undefined);
    startTransition(async () => {
      try {
        await work();
        if (refresh) router.refresh();
      } catch (failure) {
        const worded = failure instanceof DOMException ? new Error(UNREADABLE) : (failure as Error);
        if (!onError) return setError(worded);
        onError(worded.message);
        // A lone button has nothing typed to lose, so its page can catch up at once.
        if (failure instanceof RequestFailure && failure.code === "outdated") router.refresh();
      }
    });
  };
  const refusal = error instanceof RequestFailure ? error : undefined;
  return { busy, error: error?.message, isOutdated: refusal?.code === "outdated", field: refusal?.field, run };
}
