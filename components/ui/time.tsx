"use client";
import { type ReactNode, useEffect, useState } from "react";
import { useHydrated } from "@/components/hooks/use-hydrated";

const UNITS = [
  ["year", 365 * 86400],
  ["month", 30 * 86400],
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
] as const;

const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });

export function useNow(everyMs: number | undefined): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (!everyMs) return;
    const timer = setInterval(() => setNow(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return now;
}

/** Such as "Checked 3 minutes ago", with the reader's local time on hover. */
export function Time({ label, at }: Readonly<{ label?: string; at: string | Date }>): ReactNode {
  const date = new Date(at);
  const seconds = (date.getTime() - useNow(30_000)) / 1000;
  const [unit, size] = UNITS.find(([, size]) => Math.abs(seconds) >= size) ?? [];
  return (
    <time
      dateTime={date.toISOString()}
      title={useHydrated() ? date.toLocaleString() : undefined}
      suppressHydrationWarning
    >
      {label && `${label} `}
      {unit && size ? relative.format(Math.round(seconds / size), unit) : "just now"}
    </time>
  );
}

/** The time of day where the reader is, which the server cannot know. */
export function Clock({ at }: Readonly<{ at: string }>): ReactNode {
  return <time dateTime={at}>{useHydrated() && new Date(at).toLocaleTimeString("en-GB")}</time>;
}

/** The elapsed time ticks until there is an end. */
export function Elapsed({ from, until }: Readonly<{ from: string; until?: string }>): ReactNode {
  const now = useNow(until ? undefined : 1000);
  const seconds = Math.max(0, ((until ? Date.parse(until) : now) - Date.parse(from)) / 1000);
  const text =
    seconds >= 60
      ? `${Math.floor(seconds / 60)}m ${Math.floor(seconds % 60)}s`
      : `${seconds.toFixed(until && seconds < 10 ? 1 : 0)}s`;
  return <span suppressHydrationWarning>{text}</span>;
}

/** Counts down from `seconds`, which began `from` then. The reader's clock may be off, so it stays within them. */
export function Countdown({ from, seconds }: Readonly<{ from: string; seconds: number }>): ReactNode {
  const passed = Math.max((useNow(1000) - Date.parse(from)) / 1000, 0);
  return (
    <span suppressHydrationWarning className="tabular-nums">
      {Math.ceil(Math.max(seconds - passed, 0))} s
    </span>
  );
}
