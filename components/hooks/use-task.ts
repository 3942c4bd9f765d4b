import { useRouter } from "next/navigation";
import { useState, useTransition } from "react";
import type { ActionResult } from "@/app/actions/action";

const UNREACHABLE = "The server did not answer. Check your connection and try again.";

/** A server action's data, or an Error with its message, and its code as the cause. */
export async function dataOf<Data>(call: Promise<ActionResult<Data>>): Promise<Data> {
  const result = await call.catch(() => ({ error: UNREACHABLE, code: "unavailable" }));
  if ("error" in result) throw new Error(result.error, { cause: result.code });
  return result.data;
}

/** `isOutdated` says that the error came of the page showing what is no longer so. */
export type Task = Readonly<{
  busy: boolean;
  error?: string;
  isOutdated: boolean;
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
        if (!onError) return setError(failure as Error);
        onError((failure as Error).message);
        // A lone button has nothing typed to lose, so its page can catch up at once.
        if ((failure as Error).cause === "outdated") router.refresh();
      }
    });
  };
  return { busy, error: error?.message, isOutdated: error?.cause === "outdated", run };
}
