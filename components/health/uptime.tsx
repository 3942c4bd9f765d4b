"use client";
import type { ReactNode } from "react";
import { useNow } from "@/components/ui/time";

const UNITS = [
  ["d", 86400],
  ["h", 3600],
  ["min", 60],
] as const;

export function Uptime({ since }: Readonly<{ since: string }>): ReactNode {
  const seconds = (useNow(30_000) - Date.parse(since)) / 1000;
  const [unit, size] = UNITS.find(([, size]) => seconds >= size) ?? [];
  return (
    <time dateTime={since} suppressHydrationWarning>
      {size ? `${Math.floor(seconds / size)} ${unit}` : "< 1 min"}
    </time>
  );
}
