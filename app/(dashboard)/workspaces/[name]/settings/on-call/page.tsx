import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import type { WorkspaceParams } from "@/app/params";
import { OnCallForm } from "@/components/on-call/on-call-form";
import { Section } from "@/components/ui/page";
import { partVersion } from "@/lib/server/workspaces/parts";

export default async function OnCallSettingsPage({ params }: WorkspaceParams): Promise<ReactNode> {
  const grant = await authorizePage("workspace.settings", { workspace: (await params).name });
  const { name, allowsEmergencyRollback, allowsReveal } = grant.workspace;
  return (
    <Section title="On call" description="What one approver may do alone. Any approver may restart a container.">
      <OnCallForm
        workspace={name}
        version={partVersion(grant.workspace, "onCall")}
        {...{ allowsEmergencyRollback, allowsReveal }}
      />
    </Section>
  );
}
