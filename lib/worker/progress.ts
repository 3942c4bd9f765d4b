import { setTimeout as sleep } from "node:timers/promises";
import type { Reporter } from "@/lib/jobs/job";
import type { EventData } from "@/lib/server/runs/events";
import { recordProgress } from "@/lib/server/runs/results";
import type { HeldLease } from "./held-lease";

const EVENT_DELAY_MS = 100;

/** Writes a run's events and journal. Whatever arrives during one write shares the next. */
export function progressWriter({ lease, persist }: HeldLease): Reporter & Readonly<{ flush(): Promise<void> }> {
  let events: (EventData & { at: Date })[] = [];
  let entries: string[] = [];
  let writing = Promise.resolve();
  let next: Promise<void> | undefined;

  function flush(): Promise<void> {
    // Once a write fails, every later one does: a journal with a hole in it would lie.
    next ??= writing = writing.then(() => {
      const batch = [events, entries] as const;
      [events, entries, next] = [[], [], undefined];
      return persist(() => recordProgress(lease, ...batch));
    });
    return next;
  }

  return {
    flush,
    journal(entry) {
      entries.push(entry);
      return flush();
    },
    event(data) {
      // By then the last flush may have taken it, and the run be over. A failure here shows again in the next write.
      if (events.push({ ...data, at: new Date() }) === 1)
        sleep(EVENT_DELAY_MS)
          .then(() => (events.length > 0 ? flush() : undefined))
          .catch(() => {});
    },
  };
}
