import { ArrowRight } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { pageParam, type SearchParams } from "@/app/params";
import { WorkspaceBadge } from "@/components/health/badges";
import { KeepLive } from "@/components/live/keep-live";
import { ProjectDialog } from "@/components/projects/project-dialog";
import { EmptyState } from "@/components/ui/empty-state";
import { Link } from "@/components/ui/link";
import { Page } from "@/components/ui/page";
import { Pager } from "@/components/ui/pager";
import { allows } from "@/lib/server/access/permissions";
import { changeVersion } from "@/lib/server/health/change-version";
import { projectRows } from "@/lib/server/projects/projects";

export const metadata: Metadata = { title: "Projects" };

export default async function ProjectsPage({ searchParams }: SearchParams): Promise<ReactNode> {
  const grant = await authorizePage("server.read", {});
  const [version, page] = [await changeVersion(grant), await pageParam(searchParams)];
  const { rows, hasMore } = await projectRows(grant, page);
  const admin = allows(grant.role, "server.settings");
  return (
    <Page title="Projects" actions={admin && <ProjectDialog />}>
      <KeepLive version={version} />
      {rows.length === 0 ? (
        <EmptyState title="No projects">
          A project puts workspaces in order, such as staging and then production, so that a release can be promoted
          from one to the next. {admin ? "Make one with New project." : "An admin can make one."}
        </EmptyState>
      ) : (
        <ul aria-label="Projects" className="card divide-y overflow-hidden">
          {rows.map(({ id, name, workspaces }) => (
            <li key={id} className="relative flex flex-wrap items-center gap-x-4 gap-y-1 px-4 py-3 hover:bg-subtle">
              <Link
                href={`/projects/${id}`}
                className="w-56 max-w-full font-semibold wrap-anywhere after:absolute after:inset-0"
              >
                {name}
              </Link>
              <ol className="flex min-w-0 flex-wrap items-center gap-x-2 gap-y-1 text-sm">
                {workspaces.length === 0 && <li className="text-muted">No workspaces</li>}
                {workspaces.map(({ name, health }, index) => (
                  <li key={name} className="flex min-w-0 items-center gap-2">
                    {index > 0 && <ArrowRight className="text-muted" />}
                    <span className="truncate">{name}</span>
                    {health && health.status !== "empty" && <WorkspaceBadge {...health} />}
                  </li>
                ))}
              </ol>
            </li>
          ))}
        </ul>
      )}
      <Pager page={page} hasMore={hasMore} isTimeless />
    </Page>
  );
}
