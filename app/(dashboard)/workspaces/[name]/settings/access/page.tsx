import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import type { WorkspaceParams } from "@/app/params";
import { Section } from "@/components/ui/page";
import { AccessForm } from "@/components/workspace/settings/settings-forms";
import { partVersion } from "@/lib/server/workspaces/parts";
import { listPeople } from "@/lib/server/workspaces/settings";

export default async function AccessPage({ params }: WorkspaceParams): Promise<ReactNode> {
  const grant = await authorizePage("workspace.settings", { workspace: (await params).name });
  const { name, restricted } = grant.workspace;
  return (
    <Section title="Access" description="An open workspace gives each account its own role.">
      <AccessForm
        workspace={name}
        version={partVersion(grant.workspace, "access")}
        people={await listPeople(grant)}
        restricted={restricted}
      />
    </Section>
  );
}
