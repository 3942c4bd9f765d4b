import { useRouter } from "next/navigation";
import { useEffect, useRef, useState } from "react";
import type { RunEvent } from "@/lib/server/runs/events";

const BATCH_MS = 50;
const RECONNECT_MS = 3000;

/** A run's events, kept up to date. One that changes the run itself loads the page's data again. */
export function useLiveEvents(runId: string, loaded: readonly RunEvent[]): readonly RunEvent[] {
  const router = useRouter();
  const [events, setEvents] = useState(loaded);
  const lastId = useRef(loaded.at(-1)?.id ?? 0);

  useEffect(() => {
    let source: EventSource | undefined;
    let reconnect: ReturnType<typeof setTimeout> | undefined;
    const arrived: RunEvent[] = [];
    const takeArrived = (): void => {
      const batch = arrived.splice(0);
      setEvents((earlier) => [...earlier, ...batch]);
      if (batch.some(({ kind }) => !["step", "progress", "condition"].includes(kind))) router.refresh();
    };
    const close = (): void => {
      clearTimeout(reconnect);
      source?.close();
    };
    // Browsers allow six connections to a host, so a hidden tab gives its own up.
    const connect = (): void => {
      close();
      if (document.hidden) return;
      source = new EventSource(`/api/v1/runs/${runId}/events?after=${lastId.current}`);
      source.addEventListener("end", close);
      source.addEventListener("message", ({ data }) => {
        const event: RunEvent = JSON.parse(data);
        lastId.current = event.id;
        if (arrived.push(event) === 1) setTimeout(takeArrived, BATCH_MS);
      });
      // EventSource gives up for good on a proxy's 502, as during a restart.
      source.addEventListener("error", () => {
        close();
        reconnect = setTimeout(connect, RECONNECT_MS);
      });
    };
    connect();
    document.addEventListener("visibilitychange", connect);
    return () => {
      close();
      document.removeEventListener("visibilitychange", connect);
    };
  }, [runId, router]);

  // The stream ends with the run, and a comment written after that arrives with the page's data.
  return loaded.length > events.length ? loaded : events;
}
