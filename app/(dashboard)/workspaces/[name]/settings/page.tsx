import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { chooseHostAction } from "@/app/actions/hosts";
import { setArchivedAction } from "@/app/actions/workspace-settings";
import type { WorkspaceParams } from "@/app/params";
import { ActionButton } from "@/components/ui/action-button";
import { Select } from "@/components/ui/fields";
import { FormDialog } from "@/components/ui/form-dialog";
import { Section } from "@/components/ui/page";
import { PluginSettings } from "@/components/workspace/plugin-settings";
import { AccessForm, ApprovalRuleForm, EngineSettingsForm, RenameDialog } from "@/components/workspace/settings-forms";
import { listHosts } from "@/lib/server/hosts/hosts";
import { listEnvironment } from "@/lib/server/plugins/environment";
import { usablePlugins } from "@/lib/server/plugins/plugins";
import { listPeople } from "@/lib/server/workspaces/settings";

export default async function WorkspaceSettingsPage({ params }: WorkspaceParams): Promise<ReactNode> {
  const grant = await authorizePage("workspace.settings", { workspace: (await params).name });
  const { name: workspace, approvalRule, restricted, archived, terraformWorkspace, workingDirectory } = grant.workspace;
  const people = await listPeople(grant);
  const hosts = await listHosts(grant);
  const host = hosts.find(({ id }) => id === grant.workspace.hostId);
  return (
    <div className="grid max-w-3xl grid-cols-1 gap-5 [&>section>form]:p-4">
      <Section title="Approval rule" description="It also holds for plans that are already waiting.">
        <ApprovalRuleForm workspace={workspace} people={people} rule={approvalRule} />
      </Section>
      <Section title="Access" description="An open workspace gives each account its own role.">
        <AccessForm workspace={workspace} people={people} restricted={restricted} />
      </Section>
      <Section
        title="Docker host"
        description="Where its containers run, unless a provider block names another host that it may use."
      >
        <div className="flex flex-wrap items-center justify-between gap-2 p-4">
          <span className="min-w-0 font-mono text-sm wrap-anywhere">
            {host ? `${host.name} · ${host.address}` : "none"}
          </span>
          <FormDialog
            opener="Change host"
            title="Change the Docker host"
            description="Nothing is moved. What the workspace has made stays on the old host, and the next plan makes it again on the new one."
            action={chooseHostAction}
            input={{ workspace }}
            submit="Use this host"
          >
            <Select name="hostId" label="Host" defaultValue={host?.id} required>
              {hosts.map(({ id, name }) => (
                <option key={id} value={id}>
                  {name}
                </option>
              ))}
            </Select>
          </FormDialog>
        </div>
      </Section>
      <PluginSettings
        workspace={workspace}
        plugins={await usablePlugins(grant.workspace)}
        environment={await listEnvironment(grant)}
      />
      <Section
        title="Values that Terraform took from its surroundings"
        description="Set them as they were, so that a configuration that moved here plans no change."
      >
        <EngineSettingsForm {...{ workspace, terraformWorkspace, workingDirectory }} />
      </Section>
      <Section title="Name and archive" description="Archiving stops new runs. It destroys nothing, here or in Docker.">
        <div className="flex gap-2 p-4">
          <RenameDialog workspace={workspace} />
          <ActionButton action={setArchivedAction} input={{ workspace, archived: !archived }}>
            {archived ? "Bring back" : "Archive"}
          </ActionButton>
        </div>
      </Section>
    </div>
  );
}
