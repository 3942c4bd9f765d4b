import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import type { WorkspaceParams } from "@/app/params";
import { Section } from "@/components/ui/page";
import { ApprovalRuleForm } from "@/components/workspace/settings/approval-rule-form";
import { partVersion } from "@/lib/server/workspaces/parts";
import { listPeople } from "@/lib/server/workspaces/settings";

export default async function ApprovalRulePage({ params }: WorkspaceParams): Promise<ReactNode> {
  const grant = await authorizePage("workspace.settings", { workspace: (await params).name });
  const { name, approvalRule } = grant.workspace;
  return (
    <Section title="Approval rule" description="It also holds for plans that are already waiting.">
      <ApprovalRuleForm
        workspace={name}
        version={partVersion(grant.workspace, "rule")}
        people={await listPeople(grant)}
        rule={approvalRule}
      />
    </Section>
  );
}
