import type { Metadata } from "next";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { pageParam, type SearchParams, textParams } from "@/app/params";
import { waitingForReader } from "@/app/waiting";
import { NeedsAttention } from "@/components/home/attention";
import { WorkspaceList } from "@/components/home/workspace-list";
import { KeepLive } from "@/components/live/keep-live";
import { FilterBar } from "@/components/overview/filter-bar";
import { EmptyState } from "@/components/ui/empty-state";
import { SearchInput, Select } from "@/components/ui/fields";
import { ButtonLink } from "@/components/ui/link";
import { Page } from "@/components/ui/page";
import { Pager } from "@/components/ui/pager";
import { NewWorkspace } from "@/components/workspace/new-workspace";
import { QuickStart } from "@/components/workspace/quick-start";
import { allows } from "@/lib/server/access/permissions";
import { changeVersion } from "@/lib/server/health/change-version";
import { listHostHealth } from "@/lib/server/health/hosts";
import { needsAttention } from "@/lib/server/overview/attention";
import { workspaceFilterSchema, workspaceRows } from "@/lib/server/overview/workspaces";
import { listExamples } from "@/lib/server/uploads/examples";

export const metadata: Metadata = { title: "Workspaces" };

const SHOW_OPTIONS = [
  ["", "All workspaces"],
  ["problems", "With a problem"],
  ["drifted", "Drifted"],
  ["waiting", "With a waiting run"],
] as const;

export default async function WorkspacesPage({ searchParams }: SearchParams): Promise<ReactNode> {
  const grant = await authorizePage("server.read", {});
  const version = await changeVersion(grant);
  const [filter, page] = [workspaceFilterSchema.parse(await textParams(searchParams)), await pageParam(searchParams)];
  const { rows, hasMore } = await workspaceRows(grant, filter, page);
  const mayCreate = allows(grant.role, "server.create-workspace");
  if (rows.length === 0 && page === 1 && !Object.values(filter).some(Boolean)) {
    return (
      <Page
        title="Workspaces"
        description={mayCreate && "Upload a configuration, review its plan, and approve it to see it run in Docker."}
      >
        {mayCreate ? (
          <QuickStart examples={listExamples()} />
        ) : (
          <EmptyState title="No workspaces yet">Ask an admin to make one, or to add you to one.</EmptyState>
        )}
      </Page>
    );
  }
  const hosts = (await listHostHealth(grant)).map(({ name }) => name);
  return (
    <Page title="Workspaces" actions={mayCreate && <NewWorkspace hosts={hosts} />}>
      <KeepLive version={version} />
      <NeedsAttention {...await needsAttention(grant, await waitingForReader())} />
      <div className="grid grid-cols-1 gap-3">
        <FilterBar label="Filter the workspaces">
          <SearchInput name="q" label="Filter by workspace or project" defaultValue={filter.q} className="basis-72!" />
          <Select
            name="show"
            aria-label="Show"
            options={SHOW_OPTIONS}
            defaultValue={filter.show}
            className="sm:max-w-48"
          />
          {(hosts.length > 1 || filter.host) && (
            <Select
              name="host"
              aria-label="On host"
              options={[["", "Any host"], ...hosts]}
              defaultValue={filter.host}
              className="sm:max-w-48"
            />
          )}
        </FilterBar>
        <WorkspaceList rows={rows} />
      </div>
      {rows.length === 0 && (
        <EmptyState title="No workspace matches" action={<ButtonLink href="/">Show all</ButtonLink>}>
          Try fewer words, or loosen a filter.
        </EmptyState>
      )}
      <Pager page={page} hasMore={hasMore} query={filter} isTimeless />
    </Page>
  );
}
