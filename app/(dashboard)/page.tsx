import { Lock } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { StatusBadge } from "@/components/run/status-badge";
import { Badge } from "@/components/ui/badge";
import { EmptyState } from "@/components/ui/empty-state";
import { Link } from "@/components/ui/link";
import { Page } from "@/components/ui/page";
import { plural } from "@/components/ui/plural";
import { Time } from "@/components/ui/time";
import { DriftBadge } from "@/components/workspace/drift-badge";
import { NewWorkspace } from "@/components/workspace/new-workspace";
import { QuickStart } from "@/components/workspace/quick-start";
import { allows } from "@/lib/server/access/permissions";
import { listWaits } from "@/lib/server/gate/waiting";
import { listExamples } from "@/lib/server/uploads/examples";
import { listWorkspaces } from "@/lib/server/workspaces/workspaces";

export const metadata: Metadata = { title: "Workspaces" };

export default async function WorkspacesPage(): Promise<ReactNode> {
  const grant = await authorizePage("server.read", {});
  const workspaces = await listWorkspaces(grant);
  const mayCreate = allows(grant.role, "server.create-workspace");
  if (workspaces.length === 0) {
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
  const waits = await listWaits(grant);
  return (
    <Page title="Workspaces" actions={mayCreate && <NewWorkspace />}>
      <ul className="card divide-y overflow-hidden">
        {workspaces.map(({ name, host, resourceCount, archived, lock, lastRun, drift }) => (
          <li key={name}>
            <Link
              href={`/workspaces/${name}`}
              className="flex flex-wrap items-center gap-x-4 gap-y-1 px-4 py-3 -outline-offset-2 hover:bg-subtle"
            >
              <span className="min-w-0 flex-1 basis-48">
                <span className="block truncate font-semibold">{name}</span>
                <span className="text-sm text-muted">
                  {host ? `host ${host}` : "no host"} · {plural(resourceCount, "resource")}
                </span>
              </span>
              {archived && <Badge>Archived</Badge>}
              <DriftBadge status={drift} />
              {lock && (
                <Badge tone="amber">
                  <Lock /> Locked
                </Badge>
              )}
              <span className="text-sm text-muted">
                {lastRun ? <Time label={`Run ${lastRun.number} ·`} at={lastRun.createdAt} /> : "No runs yet"}
              </span>
              {lastRun && <StatusBadge run={lastRun} waitsFor={waits.get(lastRun.id)} />}
            </Link>
          </li>
        ))}
      </ul>
    </Page>
  );
}
