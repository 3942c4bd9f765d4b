import { HeartPulse, Radio, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { changingKinds, Counts } from "@/components/diff/kinds";
import { EmergencyBadge } from "@/components/on-call/emergency";
import { runTitle } from "@/components/run/run-list";
import { StatusBadge } from "@/components/run/status-badge";
import { Badge } from "@/components/ui/badge";
import { Link } from "@/components/ui/link";
import { Time } from "@/components/ui/time";
import { resourcesHref } from "@/components/workspace/links";
import type { KindCounts } from "@/lib/review/diff/kinds";
import type { RunEntry, WrittenVersion } from "@/lib/server/history/activity";
import { ImageChanges } from "./image-changes";

/** A run that stopped part way did not do all that it planned, and one that only refreshed planned nothing. */
function countsOf({ added, changed, removed, run }: WrittenVersion): KindCounts {
  const planned = run.status === "applied" ? run.summary?.kinds : undefined;
  return planned && changingKinds(planned).length > 0 ? planned : { create: added, update: changed, destroy: removed };
}

/** `isWell` is about the workspace now, which counts for the current version even before a problem has lasted. */
function Verdict({
  version: { stayedHealthy, run },
  isCurrent,
  isWell,
}: Readonly<{ version: WrittenVersion; isCurrent: boolean; isWell: boolean }>): ReactNode {
  // What an undo leaves running is not what the run made.
  if (stayedHealthy === null || run.undone) return null;
  if (!stayedHealthy)
    return (
      <Badge tone="amber">
        <TriangleAlert />
        Had problems
      </Badge>
    );
  return (
    (isWell || !isCurrent) && (
      <Badge tone="green">
        <HeartPulse />
        {isCurrent ? "Healthy so far" : "Stayed healthy"}
      </Badge>
    )
  );
}

type Props = Readonly<{ entry: RunEntry; currentSerial: number; isWell: boolean }>;

/** A run, and the version that it wrote. */
export function RunEntryView({ entry: { run, version, waitsFor, at }, currentSerial, isWell }: Props): ReactNode {
  const counts = version ? countsOf(version) : run.summary?.kinds;
  const isCurrent = version?.serial === currentSerial;
  return (
    <div className="grid min-w-0 flex-1 basis-72 grid-cols-1 gap-0.5">
      <div className="flex flex-wrap items-center gap-x-2 gap-y-0.5">
        <Link href={`/runs/${run.id}`} className="min-w-0 py-0.5 wrap-anywhere hover:underline">
          <span className="mr-1 font-semibold">Run {run.number}</span> {runTitle(run)}
        </Link>
        <StatusBadge run={run} waitsFor={waitsFor} />
        <EmergencyBadge run={run} />
        {isCurrent && !run.undone && (
          <Badge tone="blue">
            <Radio />
            Current
          </Badge>
        )}
        {version && <Verdict {...{ version, isCurrent, isWell }} />}
      </div>
      {version && <ImageChanges images={version.images} />}
      <p className="text-sm wrap-anywhere text-muted">
        <Time at={at} /> · by {run.createdBy}
        {run.emergency
          ? ` · rolled back alone by ${run.emergency.by}`
          : run.approvedBy.length > 0 && ` · approved by ${run.approvedBy.join(", ")}`}
        {run.importedFrom && ` · imported from ${run.importedFrom}`}
        {run.commit && (
          <>
            {" · "}
            <span className="font-mono text-xs">{run.commit.slice(0, 7)}</span>
          </>
        )}
        {version && (
          <>
            {" · "}
            <Link
              href={resourcesHref(run.workspace, { serial: version.serial })}
              title="The resources as this run left them"
              className="underline decoration-edge/60 underline-offset-2 hover:text-ink"
            >
              version {version.serial}
            </Link>
          </>
        )}
        {counts && changingKinds(counts).length > 0 && (
          <>
            {" · "}
            <Counts counts={counts} />
          </>
        )}
      </p>
    </div>
  );
}
