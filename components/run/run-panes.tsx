"use client";
import { Download } from "lucide-react";
import dynamic from "next/dynamic";
import { type ReactNode, useEffect, useMemo } from "react";
import { markSeenAction } from "@/app/actions/reviews";
import { useUnsentQuestion } from "@/components/comments/drafts";
import { Rows } from "@/components/diff/rows";
import { ReviewPanes, type Tab } from "@/components/review/review-panes";
import type { Place } from "@/components/review/use-place";
import { useEntries } from "@/components/review/use-review";
import { Diagnostics } from "@/components/source/diagnostics";
import { EmptyState } from "@/components/ui/empty-state";
import { Menu, MenuItem } from "@/components/ui/menu";
import { allows } from "@/lib/server/access/permissions";
import { runKinds } from "@/lib/server/runs/kinds";
import { belowTheLead } from "./notices/undo-notice";
import { progressOf } from "./progress";
import type { RunPage } from "./run-page";
import { CommentsTab } from "./tabs/comments-tab";
import { LogTab } from "./tabs/log-tab";
import { RevisionsTab } from "./tabs/revisions-tab";
import { VariablesTab } from "./tabs/variables-tab";
import { useExtras } from "./use-extras";

const FilesTab = dynamic(() => import("@/components/files/files-tab"), {
  ssr: false,
  loading: () => <p className="p-4 text-muted">Loading the files…</p>,
});

const FORMATS = { text: "As text", json: "As JSON" };

function Downloads({ runId }: Readonly<{ runId: string }>): ReactNode {
  return (
    <Menu label="Download the plan" icon={<Download />}>
      {Object.entries(FORMATS).map(([format, label]) => (
        <MenuItem key={format} asChild>
          <a href={`/api/v1/runs/${runId}/plan?format=${format}`}>{label}</a>
        </MenuItem>
      ))}
    </Menu>
  );
}

const Pruned = (): ReactNode => (
  <EmptyState title="Its files have been deleted">
    Retention keeps them only for a while, unless a run is applied.
  </EmptyState>
);

const NoSource = (): ReactNode => (
  <EmptyState title="This plan came without its configuration">
    Import the next one with it, to see each change’s line, and the causes that lie in locals and edits.
  </EmptyState>
);

function Outputs({ outputs }: Pick<RunPage, "outputs">): ReactNode {
  if (!outputs?.length)
    return <EmptyState title="No outputs">Add an output block to show an address or a name here.</EmptyState>;
  return (
    <div className="p-4">
      <Rows rows={outputs} linked />
    </div>
  );
}

/** A run's plan, with all that is said of it. */
export function RunPanes({ place, ...page }: RunPage & Readonly<{ place: Place }>): ReactNode {
  const { run, role, events, threads, lineage, outputs } = page;
  // What was fetched is kept by its URL, and a purge is the one thing that changes a review.
  const url = `/api/runs/${run.id}/review${events.some(({ kind }) => kind === "purge") ? "?purged" : ""}`;
  const entries = useEntries(url).data;
  const resources = useMemo(() => entries?.filter(({ section }) => section === "resources") ?? [], [entries]);
  const { plannedHere, appliedHere } = runKinds[run.kind];
  const failed = useMemo(
    () => new Set(run.diagnostics.flatMap(({ severity, address }) => (severity === "error" && address ? address : []))),
    [run.diagnostics],
  );
  const progress = useMemo(() => {
    const changes = entries?.filter(({ section }) => section !== "drift" && section !== "outputs") ?? [];
    return appliedHere ? progressOf(changes, events, { failed, undone: run.undo?.objects }) : undefined;
  }, [appliedHere, entries, events, failed, run.undo]);
  const extrasFor = useExtras(page, place);

  const commenter = { runId: run.id, userId: page.userId, mayComment: allows(role, "run.comment") };
  useUnsentQuestion(commenter);

  const isShown = !!entries;
  useEffect(() => {
    // If this is lost, the next plan is only compared with an earlier one.
    if (isShown) markSeenAction({ runId: run.id }).catch(() => {});
  }, [isShown, run.id]);

  const loose = useMemo(() => {
    const listed = new Set(resources.flatMap(({ key, kind }) => (kind === "unchanged" ? [] : key)));
    return belowTheLead(run).filter(({ address }) => !address || !listed.has(address));
  }, [resources, run]);

  const tabs: (Tab | undefined)[] = [
    lineage.lastSeen && {
      id: "new",
      label: "What’s new",
      content: <RevisionsTab runId={run.id} since={lineage.lastSeen} place={place} />,
    },
    {
      id: "source",
      label: "Files",
      count: page.files.files.filter(({ change }) => change).length,
      content: place.hasSource ? (
        <FilesTab {...page} {...{ url, place, commenter }} />
      ) : run.prunedAt ? (
        <Pruned />
      ) : (
        <NoSource />
      ),
    },
    {
      id: "variables",
      label: "Variables",
      content: <VariablesTab variables={run.variables} selection={place.selection} isExternal={!plannedHere} />,
    },
    { id: "outputs", label: "Outputs", content: <Outputs outputs={outputs} /> },
    { id: "log", label: "Log", content: <LogTab run={run} events={events} /> },
    {
      id: "comments",
      label: "Comments",
      count: threads.flatMap(({ comments }) => comments).length,
      content: <CommentsTab {...{ threads, commenter, place }} />,
    },
  ];
  return (
    <ReviewPanes
      {...{ url, place, progress, failed, extrasFor }}
      tabs={tabs.filter((tab) => tab !== undefined)}
      tools={<Downloads runId={run.id} />}
      whenEmpty="What runs already matches the configuration."
      preface={
        loose.length > 0 && (
          <div tabIndex={0} className="max-h-[40%] shrink-0 overflow-y-auto border-b p-3 -outline-offset-2">
            <Diagnostics diagnostics={loose} />
          </div>
        )
      }
    />
  );
}
