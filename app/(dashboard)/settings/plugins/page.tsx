import type { Metadata } from "next";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { addPluginAction, removePluginAction, setPluginUsersAction } from "@/app/actions/plugins";
import { WorkspaceBoxes } from "@/components/choices/workspace-boxes";
import { Badge } from "@/components/ui/badge";
import { EmptyState } from "@/components/ui/empty-state";
import { Input } from "@/components/ui/fields";
import { DangerDialog, FormDialog } from "@/components/ui/form-dialog";
import { ListRow } from "@/components/ui/list-row";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { listPlugins, type PluginListing } from "@/lib/server/plugins/plugins";

export const metadata: Metadata = { title: "Plugins" };

const USERS = { legend: "Workspaces that may use it", name: "workspaces" };

function PluginRow({ plugin }: Readonly<{ plugin: PluginListing }>): ReactNode {
  const { id, source, version, checksum, isSigned, workspaces, usersVersion } = plugin;
  return (
    <ListRow
      title={<span className="font-mono">{source}</span>}
      badge={
        <>
          <span className="text-muted">{version}</span>
          {!isSigned && <Badge tone="amber">Unsigned</Badge>}
        </>
      }
      detail={
        <>
          <div>{workspaces.length > 0 ? `For ${workspaces.join(", ")}` : "No workspace may use it yet"}</div>
          {!isSigned && (
            <div>It came from a mirror, or its registry has no key for it, so nothing shows who built it.</div>
          )}
          <div className="truncate font-mono text-xs">{checksum}</div>
        </>
      }
    >
      <FormDialog
        opener="Workspaces"
        title={`Who may use ${source} ${version}`}
        description="Plans that wait go stale in a workspace that gains or loses it."
        action={setPluginUsersAction}
        input={{ id }}
        version={usersVersion}
        submit="Save workspaces"
      >
        <WorkspaceBoxes {...USERS} chosen={workspaces} />
      </FormDialog>
      <DangerDialog
        opener="Remove"
        title={`Remove ${source} ${version}`}
        description="Nothing that it made is destroyed. A workspace with its resources in state cannot plan until it has a version of this plugin again."
        action={removePluginAction}
        input={{ id }}
        version={usersVersion}
        submit="Remove plugin"
      />
    </ListRow>
  );
}

export default async function PluginsPage(): Promise<ReactNode> {
  const plugins = await listPlugins(await authorizePage("server.settings", {}));
  return (
    <>
      <Section
        title="Provider plugins"
        description="Each runs in a sandbox, with the upload and its workspace's environment variables."
        actions={
          <FormDialog
            openerLook="primary"
            title="Add a plugin"
            description="A worker fetches it, verifies its signature if it has one, and pins its checksum. A large one takes a minute or two."
            action={addPluginAction}
            submit="Fetch and add"
          >
            <Input name="source" label="Address" placeholder="hashicorp/aws" required code />
            <Input name="version" label="Version" placeholder="6.0.0" required code />
            <WorkspaceBoxes {...USERS} />
          </FormDialog>
        }
      >
        {plugins.length === 0 && (
          <EmptyState title="No plugins">
            Docker, random, null and time are built in. Add a plugin to plan and apply any other provider.
          </EmptyState>
        )}
        <ul className="divide-y">
          {plugins.map((plugin) => (
            <PluginRow key={plugin.id} plugin={plugin} />
          ))}
        </ul>
      </Section>
      <Notice tone="amber">
        A plugin runs while a plan is made, before anyone approves. Whoever may plan in a workspace that has one can use
        that workspace&apos;s credentials and reach the worker&apos;s network. Where that is too much, import plans that
        were made elsewhere.
      </Notice>
    </>
  );
}
