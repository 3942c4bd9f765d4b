import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import type { WorkspaceParams } from "@/app/params";
import { PluginSettings } from "@/components/workspace/settings/plugin-settings";
import { listEnvironment } from "@/lib/server/plugins/environment";
import { usablePlugins } from "@/lib/server/plugins/plugins";

export default async function WorkspacePluginsPage({ params }: WorkspaceParams): Promise<ReactNode> {
  const grant = await authorizePage("workspace.settings", { workspace: (await params).name });
  return (
    <PluginSettings
      workspace={grant.workspace.name}
      plugins={await usablePlugins(grant.workspace)}
      environment={await listEnvironment(grant)}
    />
  );
}
