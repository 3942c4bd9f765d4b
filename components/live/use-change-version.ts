import useSWR from "swr";
import { fetchJson } from "@/components/hooks/requests";

const POLL_MS = 1500;

/** The server's `changeVersion` for this reader. One poll serves all who ask, and it rests while the tab is hidden. */
export const useChangeVersion = (): string | undefined =>
  useSWR<{ version: string }>("/api/changes", fetchJson, {
    refreshInterval: POLL_MS,
    dedupingInterval: POLL_MS / 2,
    focusThrottleInterval: POLL_MS,
    onErrorRetry: (_error, _key, _options, revalidate) => void setTimeout(revalidate, 2 * POLL_MS),
  }).data?.version;
