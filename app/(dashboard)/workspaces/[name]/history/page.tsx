import Form from "next/form";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { pageParam, type WorkspaceParams } from "@/app/params";
import { changingKinds, Counts } from "@/components/diff/kinds";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { Pager } from "@/components/ui/pager";
import { plural } from "@/components/ui/plural";
import { MoveInDialog } from "@/components/workspace/run-starters";
import { mayPlanIn, VersionActions } from "@/components/workspace/version-actions";
import { VersionLine } from "@/components/workspace/version-line";
import type { KindCounts } from "@/lib/review/diff/kinds";
import { listVersions, type VersionListing } from "@/lib/server/history/versions";
import { splitPage } from "@/lib/server/paging";

/** A run that stopped part way did not do all that it planned, and one that only refreshed planned nothing. */
function countsOf({ added, changed, removed, run }: VersionListing): KindCounts {
  const planned = run.status === "applied" ? run.summary?.kinds : undefined;
  return planned && changingKinds(planned).length > 0 ? planned : { create: added, update: changed, destroy: removed };
}

export default async function HistoryPage({ params, searchParams }: WorkspaceParams): Promise<ReactNode> {
  const grant = await authorizePage("workspace.read", { workspace: (await params).name });
  const { name: workspace, serial: current } = grant.workspace;
  const page = await pageParam(searchParams);
  const { rows, hasMore } = splitPage(await listVersions(grant, page));
  const moveIn = mayPlanIn(grant) && <MoveInDialog workspace={workspace} />;
  if (current === 0) {
    return (
      <EmptyState title="No state yet" action={moveIn}>
        Each apply that changes something adds a version here.
      </EmptyState>
    );
  }
  return (
    <>
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
        <Form id="compare" action={`/workspaces/${workspace}/history/compare`} prefetch={false}>
          <Button type="submit">Compare</Button>
        </Form>
        <p className="flex-1 basis-48 text-sm text-muted">
          Tick two versions, or one to compare it with the current one.
        </p>
        {moveIn}
      </div>
      <ol aria-label="State versions" className="card divide-y">
        {rows.map((version) => (
          <li key={version.serial} className="flex gap-3 py-3 pr-4 pl-3">
            <label className="grid size-6 shrink-0 place-items-center">
              <input
                type="checkbox"
                form="compare"
                name="version"
                value={version.serial}
                aria-label={`Compare version ${version.serial}`}
                className="size-3.5"
              />
            </label>
            <div className="flex min-w-0 flex-1 flex-wrap items-center gap-x-4 gap-y-2">
              <VersionLine version={version} />
              <div className="text-sm sm:text-right">
                <Counts counts={countsOf(version)} />
                <p className="text-muted">{plural(version.resourceCount, "resource")}</p>
              </div>
              <div className="flex justify-end gap-2 empty:hidden max-sm:ml-auto sm:w-44">
                <VersionActions {...{ grant, version }} />
              </div>
            </div>
          </li>
        ))}
      </ol>
      <Pager page={page} hasMore={hasMore} />
    </>
  );
}
