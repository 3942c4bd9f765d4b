import type { ReactNode } from "react";
import { authorizeLivePage } from "@/app/access";
import { pageParam, textParams, type WorkspaceParams } from "@/app/params";
import { Rows } from "@/components/diff/rows";
import { PullRequests } from "@/components/forges/pull-request-list";
import { BranchNotices } from "@/components/git/branch-notices";
import { ActivityList } from "@/components/history/activity-list";
import { KeepLive } from "@/components/live/keep-live";
import { BehindNotices } from "@/components/outputs/behind-notices";
import { Containers } from "@/components/overview/containers";
import { RunList } from "@/components/run/run-list";
import { ServicesPicture } from "@/components/services/services-picture";
import { EmptyState } from "@/components/ui/empty-state";
import { ButtonLink, Link } from "@/components/ui/link";
import { Section } from "@/components/ui/page";
import { resourcesHref } from "@/components/workspace/links";
import { mayPlanIn } from "@/components/workspace/version-actions";
import { listPullRequests } from "@/lib/server/forges/views";
import { waitsOf } from "@/lib/server/gate/waiting";
import { branchStatus } from "@/lib/server/git/status";
import { workspaceHealth } from "@/lib/server/health/health";
import { describeServices } from "@/lib/server/health/services";
import { listActivity } from "@/lib/server/history/activity";
import { outputRows } from "@/lib/server/history/versions";
import { listNamedReads } from "@/lib/server/outputs/run-outputs";
import { listSources } from "@/lib/server/outputs/standing";
import { containerQuerySchema } from "@/lib/server/overview/containers";
import { listOpenRuns } from "@/lib/server/runs/listing";

const MOST_RUNS = 5;
const MOST_OUTPUTS = 10;
const MOST_ENTRIES = 6;

const seeAll = (href: string, label: string): ReactNode => (
  <Link href={href} className="link py-0.5 text-sm">
    {label}
  </Link>
);

export default async function OverviewPage({ params, searchParams }: WorkspaceParams): Promise<ReactNode> {
  const { grant, version } = await authorizeLivePage({ workspace: (await params).name });
  const { name: workspace, runCount, serial } = grant.workspace;
  const base = `/workspaces/${workspace}`;
  const status = await branchStatus(grant);
  const branch = status && <BranchNotices {...{ workspace, status }} mayPlan={mayPlanIn(grant)} />;
  const pullRequests = status && (
    <PullRequests {...await listPullRequests(grant)} workspace={workspace} mayPlan={mayPlanIn(grant)} />
  );
  if (runCount === 0) {
    const upload = !status && mayPlanIn(grant) && <ButtonLink href={`${base}/new`}>Upload a configuration</ButtonLink>;
    return (
      <>
        <KeepLive version={version} />
        {branch}
        {pullRequests}
        <EmptyState title="No runs yet" action={upload}>
          A run starts when {status ? "Plandock has fetched the branch" : "a planner uploads a configuration"}.
        </EmptyState>
      </>
    );
  }
  const query = containerQuerySchema.parse(await textParams(searchParams));
  const health = await workspaceHealth(grant);
  const [open, outputs] = [await listOpenRuns(grant, MOST_RUNS + 1), await outputRows(grant)];
  const { entries } = await listActivity(grant, { kind: "changes", page: 1, size: MOST_ENTRIES + open.length });
  const latest = entries.filter(({ id }) => !open.some((run) => run.id === id)).slice(0, MOST_ENTRIES);
  return (
    <>
      <KeepLive version={version} />
      {branch}
      <BehindNotices sources={await listSources(grant)} />
      {serial > 0 && <Containers {...health} {...{ workspace, query }} page={await pageParam(searchParams)} />}
      {open.length > 0 && (
        <Section title="Open runs" actions={open.length > MOST_RUNS && seeAll(`${base}/history?kind=runs`, "All runs")}>
          <RunList
            runs={open.slice(0, MOST_RUNS)}
            waits={await waitsOf(open)}
            reads={await listNamedReads(grant.actor, open)}
          />
        </Section>
      )}
      {pullRequests}
      {health.containers.length > 0 && (
        <Section title="Services">
          <ServicesPicture {...await describeServices(grant, health.containers)} pointing={{ workspace }} />
        </Section>
      )}
      {outputs.length > 0 && (
        <Section
          title="Outputs"
          actions={outputs.length > MOST_OUTPUTS && seeAll(resourcesHref(workspace), "All outputs")}
        >
          <div className="p-4">
            <Rows rows={outputs.slice(0, MOST_OUTPUTS)} linked />
          </div>
        </Section>
      )}
      {latest.length > 0 && (
        <Section title="Latest changes" actions={seeAll(`${base}/history`, "All changes")}>
          <ActivityList label="Latest changes" grant={grant} entries={latest} isWell={health.status === "healthy"} />
        </Section>
      )}
    </>
  );
}
