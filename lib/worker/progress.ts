import { setTimeout as sleep } from "node:timers/promises";
import type { ApplyStage } from "@/lib/engine/types";
import type { Reporter } from "@/lib/jobs/job";
import type { EventData } from "@/lib/server/runs/events";
import { recordProgress } from "@/lib/server/runs/results";
import { type ApplyProgress, closeWatch } from "@/lib/server/runs/watch";
import type { HeldLease } from "./held-lease";

const EVENT_DELAY_MS = 100;

export type ProgressWriter = Reporter & Readonly<{ flush(): Promise<void>; stage(): ApplyStage | undefined }>;

/** Writes a run's events and journal. Whatever arrives during one write shares the next. */
export function progressWriter({ lease, persist }: HeldLease): ProgressWriter {
  let events: (EventData & { at: Date })[] = [];
  let entries: string[] = [];
  let progress: ApplyProgress | undefined;
  let stage: ApplyStage | undefined;
  let writing = Promise.resolve();
  let next: Promise<void> | undefined;

  function flush(): Promise<void> {
    // Once a write fails, every later one does: a journal with a hole in it would lie.
    next ??= writing = writing.then(() => {
      const batch = [events, entries, progress] as const;
      [events, entries, progress, next] = [[], [], undefined, undefined];
      return persist(() => recordProgress(lease, ...batch));
    });
    return next;
  }

  return {
    flush,
    stage: () => stage,
    openWatch: (watch) => void (progress = { stage: "watch", ...watch, isOpen: true }),
    closeWatch: () => flush().then(() => persist(() => closeWatch(lease))),
    journal(entry) {
      entries.push(entry);
      return flush();
    },
    event(data) {
      if (data.kind === "stage") progress = { ...progress, stage: (stage = data.stage) };
      // By then the last flush may have taken it, and the run be over. A failure here shows again in the next write.
      if (events.push({ ...data, at: new Date() }) === 1)
        sleep(EVENT_DELAY_MS)
          .then(() => (events.length > 0 ? flush() : undefined))
          .catch(() => {});
    },
  };
}
