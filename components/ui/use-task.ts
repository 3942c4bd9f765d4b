import { useRouter } from "next/navigation";
import { useState, useTransition } from "react";
import type { ActionResult } from "@/app/actions/action";

const UNREACHABLE = "The server did not answer. Check your connection and try again.";

/** A server action's data, or an Error with its message. */
export async function dataOf<Data>(call: Promise<ActionResult<Data>>): Promise<Data> {
  const result = await call.catch(() => ({ error: UNREACHABLE }));
  if ("error" in result) throw new Error(result.error);
  return result.data;
}

export type Task = Readonly<{ busy: boolean; error?: string; run(work: () => Promise<unknown>): void }>;

/** Tracks work that calls the server. With `refresh`, the page's data is loaded again once it is done. */
export function useTask({
  refresh = true,
  onError,
}: Readonly<{ refresh?: boolean; onError?(message: string): void }> = {}): Task {
  const router = useRouter();
  const [busy, startTransition] = useTransition();
  const [error, setError] = useState<string>();
  const run = (work: () => Promise<unknown>): void => {
    setError(undefined);
    startTransition(async () => {
      try {
        await work();
        if (refresh) router.refresh();
      } catch (failure) {
        (onError ?? setError)((failure as Error).message);
      }
    });
  };
  return { busy, error, run };
}
