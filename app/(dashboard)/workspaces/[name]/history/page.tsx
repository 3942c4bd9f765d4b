import clsx from "clsx";
import Form from "next/form";
import type { ReactNode } from "react";
import { authorizeLivePage } from "@/app/access";
import { pageParam, textParams, type WorkspaceParams } from "@/app/params";
import { ActivityList } from "@/components/history/activity-list";
import { KeepLive } from "@/components/live/keep-live";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { Link } from "@/components/ui/link";
import { Pager } from "@/components/ui/pager";
import { MoveInDialog } from "@/components/workspace/run-starters";
import { mayPlanIn } from "@/components/workspace/version-actions";
import { workspaceHealth } from "@/lib/server/health/health";
import { activityKindSchema, listActivity } from "@/lib/server/history/activity";

const KINDS = {
  all: {
    label: "Everything",
    none: "Nothing has happened yet",
    next: "Start with New run. Each run, restart and change of health is listed here.",
  },
  runs: { label: "Runs", none: "No runs yet", next: "Start one with New run." },
  versions: {
    label: "Versions",
    none: "No versions yet",
    next: "Apply a run. Each one that changes something leaves a version to go back to.",
  },
  restarts: { label: "Restarts", none: "No restarts", next: "An approver can restart a container from its page." },
  health: {
    label: "Health",
    none: "No changes of health",
    next: "The start and end of each problem will be listed here. The overview shows how things are now.",
  },
};

export default async function HistoryPage({ params, searchParams }: WorkspaceParams): Promise<ReactNode> {
  const { grant, version } = await authorizeLivePage({ workspace: (await params).name });
  const workspace = grant.workspace.name;
  const [kind, page] = [activityKindSchema.parse((await textParams(searchParams)).kind), await pageParam(searchParams)];
  const { entries, hasMore } = await listActivity(grant, { kind, page });
  const isWell = (await workspaceHealth(grant)).status === "healthy";
  const hasVersions = entries.some((entry) => entry.kind === "run" && entry.version);
  return (
    <>
      <KeepLive version={version} />
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
        <nav aria-label="Kind" className="mr-auto flex flex-wrap gap-0.5 text-sm">
          {Object.entries(KINDS).map(([one, { label }]) => (
            <Link
              key={one}
              href={`/workspaces/${workspace}/history${one === "all" ? "" : `?kind=${one}`}`}
              aria-current={one === kind ? "true" : undefined}
              className={clsx(
                "rounded-full px-2.5 py-1 font-medium",
                one === kind ? "bg-ink text-canvas" : "text-muted hover:text-ink",
              )}
            >
              {label}
            </Link>
          ))}
        </nav>
        {hasVersions && (
          <Form
            id="compare"
            action={`/workspaces/${workspace}/history/compare`}
            prefetch={false}
            className="flex items-center gap-3"
          >
            <p className="text-sm text-muted">Tick two, or one to compare it with now.</p>
            <Button type="submit">Compare</Button>
          </Form>
        )}
        {mayPlanIn(grant) && <MoveInDialog workspace={workspace} />}
      </div>
      {entries.length > 0 ? (
        <div className="card">
          <ActivityList label="History" {...{ grant, entries, isWell }} compareForm="compare" />
        </div>
      ) : page > 1 ? (
        <EmptyState title="Nothing is this old">Go back to a newer page.</EmptyState>
      ) : (
        <EmptyState title={KINDS[kind].none}>{KINDS[kind].next}</EmptyState>
      )}
      <Pager page={page} hasMore={hasMore} query={{ kind }} />
    </>
  );
}
