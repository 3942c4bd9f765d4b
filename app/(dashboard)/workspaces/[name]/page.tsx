import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { pageParam, type WorkspaceParams } from "@/app/params";
import { RunList } from "@/components/run/run-list";
import { EmptyState } from "@/components/ui/empty-state";
import { ButtonLink } from "@/components/ui/link";
import { Pager } from "@/components/ui/pager";
import { allows } from "@/lib/server/access/permissions";
import { listWaits } from "@/lib/server/gate/waiting";
import { splitPage } from "@/lib/server/paging";
import { listRuns } from "@/lib/server/runs/listing";

export default async function RunsPage({ params, searchParams }: WorkspaceParams): Promise<ReactNode> {
  const grant = await authorizePage("workspace.read", { workspace: (await params).name });
  const page = await pageParam(searchParams);
  const { rows, hasMore } = splitPage(await listRuns(grant, page));
  const upload = allows(grant.role, "workspace.plan") && (
    <ButtonLink href={`/workspaces/${grant.workspace.name}/new`} look="primary">
      Upload a configuration
    </ButtonLink>
  );
  return (
    <>
      {rows.length > 0 ? (
        <RunList runs={rows} waits={await listWaits(grant)} />
      ) : (
        <EmptyState title="No runs yet" action={upload}>
          A run starts when a planner uploads a configuration.
        </EmptyState>
      )}
      <Pager page={page} hasMore={hasMore} />
    </>
  );
}
