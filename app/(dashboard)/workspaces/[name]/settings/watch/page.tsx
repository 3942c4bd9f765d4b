import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import type { WorkspaceParams } from "@/app/params";
import { Section } from "@/components/ui/page";
import { WatchForm } from "@/components/workspace/settings/watch-form";
import { settings } from "@/lib/server/settings";
import { partVersion } from "@/lib/server/workspaces/parts";

export default async function WatchSettingsPage({ params }: WorkspaceParams): Promise<ReactNode> {
  const grant = await authorizePage("workspace.settings", { workspace: (await params).name });
  const { name, watchSeconds, leavesFailure } = grant.workspace;
  return (
    <Section
      title="Watch and undo"
      description="A release that fails its watch is undone. A change here makes waiting plans stale."
    >
      <WatchForm
        workspace={name}
        version={partVersion(grant.workspace, "watch")}
        usualSeconds={settings().watchSeconds}
        {...{ watchSeconds, leavesFailure }}
      />
    </Section>
  );
}
