import { useId, useRef, useState } from "react";
import useSWR from "swr";
import { fetchJson } from "@/components/hooks/requests";
import type { Live, LiveContainer } from "@/lib/jobs/live";
import type { Usage } from "@/lib/providers/docker/health/vitals";

const POLL_MS = 2000;

/** `processors` is how many it has used since the reading before. */
export type Reading = LiveContainer & Readonly<{ processors?: number }>;

/** The last reading stays while a newer one fails. */
export type Followed = Readonly<{ reading?: Reading; failure?: string }>;

function processorsBetween(before?: Usage, now?: Usage): number | undefined {
  if (!before || !now) return undefined;
  const [used, passed] = [now.cpuSeconds - before.cpuSeconds, Date.parse(now.readAt) - Date.parse(before.readAt)];
  // The counter begins again with each start.
  return used >= 0 && passed > 0 ? (used * 1000) / passed : undefined;
}

const askServer = (url: string): Promise<Live> =>
  fetchJson<Live>(url).catch(({ message }: Error) => ({ failure: message }));

async function follow(url: string, last?: Reading): Promise<Followed> {
  const known = last?.log && "found" in last.log ? last.log.found : undefined;
  const live = await askServer(known ? `${url}&log=${known.version}` : url);
  if ("failure" in live) return { reading: last, failure: live.failure };
  const { log, usage } = live.found;
  const isSameLog = log && "found" in log && !log.found.lines;
  return {
    reading: { ...live.found, log: isSameLog ? last?.log : log, processors: processorsBetween(last?.usage, usage) },
  };
}

/** Polls, and rests while the tab is hidden. Each log replaces the one before, so nothing piles up here or in SWR's cache. */
export function useLive(url: string): Followed {
  const [followed, setFollowed] = useState<Followed>({});
  const last = useRef<Reading>(undefined);
  async function poll(): Promise<null> {
    const next = await follow(url, last.current);
    last.current = next.reading;
    setFollowed(next);
    return null;
  }
  useSWR([url, useId()], poll, { refreshInterval: POLL_MS, dedupingInterval: 0 });
  return followed;
}
