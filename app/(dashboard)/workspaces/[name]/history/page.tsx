import Link from "next/link";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { pageParam, type WorkspaceParams } from "@/app/params";
import { runTitle } from "@/components/run/run-list";
import { StatusBadge } from "@/components/run/status-badge";
import { buttonStyle } from "@/components/ui/button-style";
import { EmptyState } from "@/components/ui/empty-state";
import { Pager } from "@/components/ui/pager";
import { plural } from "@/components/ui/plural";
import { Time } from "@/components/ui/time";
import { Counts } from "@/components/diff/kinds";
import { allows } from "@/lib/server/access/permissions";
import { listVersions } from "@/lib/server/history/versions";
import { splitPage } from "@/lib/server/paging";

export default async function HistoryPage({ params, searchParams }: WorkspaceParams): Promise<ReactNode> {
  const grant = await authorizePage("workspace.read", { workspace: (await params).name });
  const { name, serial: current } = grant.workspace;
  const page = await pageParam(searchParams);
  const { rows, hasMore } = splitPage(await listVersions(grant, page));
  if (current === 0)
    return <EmptyState title="No state yet">Each apply that changes something adds a version here.</EmptyState>;
  return (
    <>
      <ol aria-label="State versions" className="card divide-y">
        {rows.map(({ serial, createdAt, resourceCount, added, changed, removed, run }) => (
          <li key={serial} className="flex flex-wrap items-center gap-x-4 gap-y-2 px-4 py-3">
            <div className="min-w-0 flex-1 basis-72">
              <div className="flex flex-wrap items-center gap-x-2">
                <span className="font-semibold">Version {serial}</span>
                <Link href={`/runs/${run.id}`} prefetch={false} className="link">
                  Run {run.number}
                </Link>
                <span className="min-w-0 wrap-anywhere">{runTitle(run)}</span>
                {run.status !== "applied" && <StatusBadge status={run.status} />}
              </div>
              <p className="text-sm wrap-anywhere text-muted">
                <Time at={createdAt} /> · by {run.createdBy} · approved by {run.approvedBy.join(", ")}
                {run.commit && <span className="font-mono"> · {run.commit.slice(0, 7)}</span>}
              </p>
            </div>
            <span className="text-sm">
              {/* A run that stopped part way did not do all that it planned. */}
              <Counts
                counts={
                  run.status === "applied" && run.summary
                    ? run.summary.kinds
                    : { create: added, update: changed, destroy: removed }
                }
              />
            </span>
            <div className="flex gap-2">
              <Link
                href={`/workspaces/${name}/resources${serial === current ? "" : `?serial=${serial}`}`}
                prefetch={false}
                className={buttonStyle()}
              >
                {plural(resourceCount, "resource")}
              </Link>
              {allows(grant.role, "workspace.download-state") && (
                <a href={`/api/v1/workspaces/${name}/states/${serial}`} className={buttonStyle()}>
                  Download
                </a>
              )}
            </div>
          </li>
        ))}
      </ol>
      <Pager page={page} hasMore={hasMore} />
    </>
  );
}
