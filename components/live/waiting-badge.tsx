"use client";
import type { ReactNode } from "react";
import { useChangeVersion } from "./use-change-version";
import { useJson } from "@/components/hooks/use-json";
import { Badge } from "@/components/ui/badge";

/** How many runs wait for the reader. `count` is as of `version`, and the badge follows by itself, with no new page. */
export function WaitingBadge({ count, version }: Readonly<{ count: string; version: string }>): ReactNode {
  const latest = useChangeVersion() ?? version;
  const url = latest === version ? undefined : `/api/changes/waiting?version=${latest}`;
  const { data } = useJson<{ count: string }>(url, { keepPreviousData: true });
  const shown = (url ? data?.count : undefined) ?? count;
  return shown && <Badge tone="amber">{shown}</Badge>;
}
