import type { Metadata } from "next";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { KeepLive } from "@/components/live/keep-live";
import { RunView } from "@/components/run/run-view";
import { changeVersion } from "@/lib/server/health/change-version";
import { abridgedRun } from "@/lib/server/large-values/runs";
import { describeRunOutputs } from "@/lib/server/outputs/run-outputs";
import { promotedFrom } from "@/lib/server/projects/promotion";
import { describeTrackRecord } from "@/lib/server/projects/track-record";
import { listThreads } from "@/lib/server/runs/comments";
import { listEvents } from "@/lib/server/runs/events";
import { describeFiles } from "@/lib/server/runs/files";
import { describeSnapshots } from "@/lib/server/snapshots/run-snapshots";

type Props = Readonly<{ params: Promise<{ id: string }> }>;

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  const { run, workspace } = await authorizePage("run.read", { runId: (await params).id });
  return { title: `Run ${run.number} · ${workspace.name}` };
}

export default async function RunPage({ params }: Props): Promise<ReactNode> {
  const grant = await authorizePage("run.read", { runId: (await params).id });
  // Events come first: whatever happens after them reaches the page live, and loads the rest again.
  const events = await listEvents(grant);
  const { run, outputs, lineage } = await abridgedRun(grant);
  const version = grant.workspace.projectId && (await changeVersion(await authorizePage("server.read", {})));
  const trackRecord = await describeTrackRecord(grant);
  return (
    <>
      {/* What happens in the previous workspace makes no event of this run. */}
      {version && trackRecord && <KeepLive version={version} />}
      <RunView
        key={run.id}
        run={run}
        events={events}
        threads={await listThreads(grant)}
        lineage={lineage}
        promotedFrom={await promotedFrom(grant)}
        trackRecord={trackRecord}
        snapshots={await describeSnapshots(grant)}
        files={await describeFiles(grant)}
        outputs={outputs}
        shared={await describeRunOutputs(grant)}
        role={grant.role}
        userId={grant.actor.id}
      />
    </>
  );
}
