"use client";
import { CircleCheck, CircleHelp, type LucideIcon, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { useNow } from "@/components/ui/time";
import type { TrackRecordView, Verdict } from "@/lib/server/projects/track-record";
import { verdictText } from "@/lib/server/projects/verdict-text";

const WELL = ["green", CircleCheck] as const;
const UNSURE = ["amber", CircleHelp] as const;
const BAD = ["red", TriangleAlert] as const;

const LOOKS: Record<Verdict["state"], readonly [Tone, LucideIcon]> = {
  healthy: WELL,
  applied: WELL,
  "was-healthy": WELL,
  "health-unknown": UNSURE,
  "image-unknown": UNSURE,
  never: ["amber", TriangleAlert],
  unhealthy: BAD,
  "was-unhealthy": BAD,
  failed: BAD,
  reverted: BAD,
};

/** An item of the summary's list of what an apply will do. */
export function TrackRecord({ workspace, projectId, verdict }: TrackRecordView): ReactNode {
  const [tone, Icon] = LOOKS[verdict.state];
  return (
    <li data-tone={tone} className="flex min-w-0 gap-1.5 font-medium text-tone">
      <Icon className="mt-px" />
      <Link href={`/projects/${projectId}`} suppressHydrationWarning className="min-w-0 hover:underline">
        {verdictText(verdict, useNow(30_000), workspace)}.
      </Link>
    </li>
  );
}
