import { CircleCheck, CircleX, RotateCw } from "lucide-react";
import type { ReactNode } from "react";
import { PROBLEM_LOOKS, TroubleBadge } from "@/components/health/badges";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { Time } from "@/components/ui/time";
import { resourcesHref } from "@/components/workspace/links";
import type { ContainerEntry } from "@/lib/server/history/activity";
import type { ContainerMoment } from "@/lib/server/history/moments";

function What({ entry }: Readonly<{ entry: ContainerMoment }>): ReactNode {
  if (entry.kind === "restart")
    return (
      <Badge tone={entry.failed ? "red" : "grey"}>
        {entry.failed ? <CircleX /> : <RotateCw />}
        {entry.failed ? "Restart failed" : "Restarted"}
      </Badge>
    );
  if (entry.problem) return <TroubleBadge problem={entry.problem} stale={false} />;
  return (
    <Badge tone="green">
      <CircleCheck />
      Recovered
    </Badge>
  );
}

/** What happened, when, and who asked for it. */
export function MomentLine({ entry }: Readonly<{ entry: ContainerMoment }>): ReactNode {
  return (
    <>
      <What entry={entry} />
      <span className="min-w-0 wrap-anywhere text-muted">
        <Time at={entry.at} />
        {entry.kind === "restart" && entry.by && ` · by ${entry.by}`}
        {entry.kind === "health" && entry.was && ` · was: ${PROBLEM_LOOKS[entry.was].label.toLowerCase()}`}
      </span>
    </>
  );
}

/** A restart, or a change of health. */
export function ContainerEntryView({
  workspace,
  entry,
}: Readonly<{ workspace: string; entry: ContainerEntry }>): ReactNode {
  const { name, address } = entry;
  return (
    <div className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2 text-sm">
      <Link
        href={resourcesHref(workspace, { address })}
        title={address}
        className="min-w-0 py-1 font-medium wrap-anywhere hover:underline"
      >
        {name ?? address}
      </Link>
      <MomentLine entry={entry} />
    </div>
  );
}
