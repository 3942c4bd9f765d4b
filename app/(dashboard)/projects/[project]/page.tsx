import type { Metadata } from "next";
import type { ReactNode } from "react";
import { authorizePage, orNotFound } from "@/app/access";
import { deleteProjectAction } from "@/app/actions/projects";
import { addressIn, pageParam, type SearchParams } from "@/app/params";
import { KeepLive } from "@/components/live/keep-live";
import { Differences } from "@/components/projects/differences";
import { ProjectDialog } from "@/components/projects/project-dialog";
import { Stages } from "@/components/projects/stages";
import { EmptyState } from "@/components/ui/empty-state";
import { DangerDialog } from "@/components/ui/form-dialog";
import { Page } from "@/components/ui/page";
import { allows } from "@/lib/server/access/permissions";
import { changeVersion } from "@/lib/server/health/change-version";
import { compareProject } from "@/lib/server/projects/comparison";
import { describeSettings } from "@/lib/server/projects/projects";

type Props = SearchParams & Readonly<{ params: Promise<{ project: string }> }>;

export const metadata: Metadata = { title: "Project" };

async function AdminButtons({ id }: Readonly<{ id: string }>): Promise<ReactNode> {
  const admin = await authorizePage("server.settings", {});
  const project = await orNotFound(describeSettings(admin, id));
  return (
    <>
      <ProjectDialog project={project} />
      <DangerDialog
        opener="Delete"
        title={`Delete ${project.name}`}
        description="Its workspaces stay, and so does all that they run. They lose the project's variable sets and policies, and a plan that used those variables goes stale."
        action={deleteProjectAction}
        input={{ id }}
        version={project.version}
        goTo="/projects"
        submit="Delete project"
      />
    </>
  );
}

export default async function ProjectPage({ params, searchParams }: Props): Promise<ReactNode> {
  const grant = await authorizePage("server.read", {});
  const [id, version] = [addressIn((await params).project), await changeVersion(grant)];
  const comparison = await orNotFound(compareProject(grant, id));
  const isAdmin = allows(grant.role, "server.settings");
  return (
    <Page
      title={comparison.name}
      description={comparison.columns.map(({ name }) => name).join(" → ")}
      actions={isAdmin && <AdminButtons id={id} />}
    >
      <KeepLive version={version} />
      {comparison.columns.length === 0 ? (
        <EmptyState title="No workspaces">
          {isAdmin ? "Add some with Edit project." : "Its workspaces are archived."}
        </EmptyState>
      ) : (
        <>
          <Stages columns={comparison.columns} />
          <Differences {...comparison} page={await pageParam(searchParams)} />
        </>
      )}
    </Page>
  );
}
