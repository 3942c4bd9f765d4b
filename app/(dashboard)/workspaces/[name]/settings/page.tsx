import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import type { WorkspaceParams } from "@/app/params";
import { ListRow } from "@/components/ui/list-row";
import { Section } from "@/components/ui/page";
import { DeleteDialog } from "@/components/workspace/settings/delete-dialog";
import {
  ArchiveButton,
  ChangeHostDialog,
  EngineSettingsForm,
  type FormProps,
  ProjectDialog,
  RenameDialog,
} from "@/components/workspace/settings/settings-forms";
import { listHosts } from "@/lib/server/hosts/hosts";
import { footprintsOnOwnHost } from "@/lib/server/hosts/workspace-host";
import { whyCannotDelete } from "@/lib/server/workspaces/deletion";
import { partVersion } from "@/lib/server/workspaces/parts";
import { describeWorkspace } from "@/lib/server/workspaces/workspaces";

export default async function GeneralSettingsPage({ params }: WorkspaceParams): Promise<ReactNode> {
  const grant = await authorizePage("workspace.settings", { workspace: (await params).name });
  const { name: workspace, archived, terraformWorkspace, workingDirectory } = grant.workspace;
  const { project } = await describeWorkspace(grant);
  const hosts = await listHosts(grant);
  const host = hosts.find(({ id }) => id === grant.workspace.hostId);
  const whyNot = await whyCannotDelete(grant);
  const form = (part: Parameters<typeof partVersion>[1]): FormProps => ({
    workspace,
    version: partVersion(grant.workspace, part),
  });
  return (
    <>
      <Section title="General">
        <ul className="divide-y">
          <ListRow title="Name" detail={workspace}>
            <RenameDialog {...form("name")} />
          </ListRow>
          <ListRow title="Project" detail={project ?? "It is in none."}>
            <ProjectDialog {...form("project")} project={project} />
          </ListRow>
          <ListRow
            title="Docker host"
            detail={
              host
                ? `Its containers run on ${host.name} (${host.address}), unless a provider block names another host that it may use.`
                : "It has none yet."
            }
          >
            <ChangeHostDialog
              {...form("host")}
              hosts={hosts}
              current={host}
              footprints={await footprintsOnOwnHost(grant)}
            />
          </ListRow>
          <ListRow
            title="Archive"
            detail={
              archived
                ? "It is archived, and takes no new runs."
                : "Archiving stops new runs. It destroys nothing, here or in Docker."
            }
          >
            <ArchiveButton {...form("archived")} archived={archived} />
          </ListRow>
          <ListRow
            title="Delete"
            detail={
              whyNot
                ? `Only an empty workspace can be deleted. ${whyNot}`
                : "It is empty. Deleting it erases its runs and history."
            }
          >
            {!whyNot && <DeleteDialog workspace={workspace} />}
          </ListRow>
        </ul>
      </Section>
      <Section
        title="Values that Terraform took from its surroundings"
        description="Set them as they were, so that a configuration that moved here plans no change."
      >
        <EngineSettingsForm {...form("engine")} {...{ terraformWorkspace, workingDirectory }} />
      </Section>
    </>
  );
}
