"use client";
import { LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";
import { SourceOrigin } from "@/components/forges/source-link";
import { SharedReads } from "@/components/outputs/across-workspaces";
import { usePlace } from "@/components/review/use-place";
import { Diagnostics } from "@/components/source/diagnostics";
import { ButtonLink } from "@/components/ui/link";
import { allows } from "@/lib/server/access/permissions";
import { runKinds } from "@/lib/server/runs/kinds";
import { ActionBar } from "./action-bar";
import { RunNotices } from "./notices/run-notices";
import { purgeOf } from "./purge";
import { RunHeader } from "./run-header";
import type { RunPage } from "./run-page";
import { RunPanes } from "./run-panes";
import { LogTab } from "./tabs/log-tab";
import { useLiveEvents } from "./use-live-events";

function WithoutPlan({ run, role, events }: RunPage): ReactNode {
  const { plannedHere } = runKinds[run.kind];
  return (
    <div className="min-h-0 flex-1 overflow-y-auto">
      <div className="mx-auto grid max-w-3xl grid-cols-1 gap-4 p-4 sm:py-8">
        {(run.status === "queued" || run.status === "planning") && (
          <p className="flex items-center gap-2 text-muted">
            <LoaderCircle className="animate-spin" />
            {run.status === "queued"
              ? "Waiting for a worker…"
              : plannedHere
                ? "Comparing the configuration with what runs…"
                : "Reading the plan…"}
          </p>
        )}
        <Diagnostics diagnostics={run.diagnostics} />
        {run.status === "failed" &&
          plannedHere &&
          !purgeOf(events) &&
          !run.prunedAt &&
          allows(role, "workspace.plan") && (
            <ButtonLink
              href={`/workspaces/${run.workspace}/new?from=${run.id}`}
              look="primary"
              className="justify-self-start"
            >
              Fix it in the editor
            </ButtonLink>
          )}
        <div className="card flex h-56 flex-col">
          <LogTab run={run} events={events} />
        </div>
      </div>
    </div>
  );
}

export function RunView(loaded: RunPage): ReactNode {
  const page = { ...loaded, events: useLiveEvents(loaded.run.id, loaded.events) };
  const place = usePlace({ hasSource: page.files.files.length > 0 });
  return (
    <div className="flex flex-1 flex-col lg:min-h-0 lg:basis-0">
      <RunHeader {...page} />
      <SourceOrigin value={page.lineage.git}>
        <SharedReads value={page.shared.reads}>
          <RunNotices {...page} place={place} />
          {page.run.digest ? <RunPanes {...page} place={place} /> : <WithoutPlan {...page} />}
        </SharedReads>
      </SourceOrigin>
      <ActionBar {...page} />
    </div>
  );
}
