import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import type { WorkspaceParams } from "@/app/params";
import { OnCallForm } from "@/components/on-call/on-call-form";
import { Section } from "@/components/ui/page";
import { ApprovalRuleForm } from "@/components/workspace/settings/approval-rule-form";
import { PluginSettings } from "@/components/workspace/settings/plugin-settings";
import {
  AccessForm,
  ArchiveButton,
  ChangeHostDialog,
  EngineSettingsForm,
  type FormProps,
  RenameDialog,
} from "@/components/workspace/settings/settings-forms";
import { WatchForm } from "@/components/workspace/settings/watch-form";
import { listHosts } from "@/lib/server/hosts/hosts";
import { footprintsOnOwnHost } from "@/lib/server/hosts/workspace-host";
import { listEnvironment } from "@/lib/server/plugins/environment";
import { usablePlugins } from "@/lib/server/plugins/plugins";
import { settings } from "@/lib/server/settings";
import { partVersion } from "@/lib/server/workspaces/parts";
import { listPeople } from "@/lib/server/workspaces/settings";

export default async function WorkspaceSettingsPage({ params }: WorkspaceParams): Promise<ReactNode> {
  const grant = await authorizePage("workspace.settings", { workspace: (await params).name });
  const { name: workspace, approvalRule, restricted, archived, terraformWorkspace, workingDirectory } = grant.workspace;
  const { watchSeconds, leavesFailure, allowsEmergencyRollback, allowsReveal } = grant.workspace;
  const people = await listPeople(grant);
  const hosts = await listHosts(grant);
  const host = hosts.find(({ id }) => id === grant.workspace.hostId);
  const form = (part: Parameters<typeof partVersion>[1]): FormProps => ({
    workspace,
    version: partVersion(grant.workspace, part),
  });
  return (
    <div className="grid max-w-3xl grid-cols-1 gap-5 [&>section>form]:p-4">
      <Section title="Approval rule" description="It also holds for plans that are already waiting.">
        <ApprovalRuleForm {...form("rule")} people={people} rule={approvalRule} />
      </Section>
      <Section
        title="Watch and undo"
        description="A release that fails its watch is undone. A change here makes waiting plans stale."
      >
        <WatchForm {...form("watch")} {...{ watchSeconds, leavesFailure }} usualSeconds={settings().watchSeconds} />
      </Section>
      <Section title="On call" description="What one approver may do alone. Any approver may restart a container.">
        <OnCallForm {...form("onCall")} {...{ allowsEmergencyRollback, allowsReveal }} />
      </Section>
      <Section title="Access" description="An open workspace gives each account its own role.">
        <AccessForm {...form("access")} people={people} restricted={restricted} />
      </Section>
      <Section
        title="Docker host"
        description="Where its containers run, unless a provider block names another host that it may use."
      >
        <div className="flex flex-wrap items-center justify-between gap-2 p-4">
          <span className="min-w-0 font-mono text-sm wrap-anywhere">
            {host ? `${host.name} · ${host.address}` : "none"}
          </span>
          <ChangeHostDialog
            {...form("host")}
            hosts={hosts}
            current={host}
            footprints={await footprintsOnOwnHost(grant)}
          />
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
        <EngineSettingsForm {...form("engine")} {...{ terraformWorkspace, workingDirectory }} />
      </Section>
      <Section title="Name and archive" description="Archiving stops new runs. It destroys nothing, here or in Docker.">
        <div className="flex gap-2 p-4">
          <RenameDialog {...form("name")} />
          <ArchiveButton {...form("archived")} archived={archived} />
        </div>
      </Section>
    </div>
  );
}
