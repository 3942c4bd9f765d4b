import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import type { WorkspaceParams } from "@/app/params";
import { EmptyState } from "@/components/ui/empty-state";
import { Section } from "@/components/ui/page";
import { Console } from "@/components/workspace/console";

export default async function ConsolePage({ params }: WorkspaceParams): Promise<ReactNode> {
  const { workspace } = await authorizePage("workspace.plan", { workspace: (await params).name });
  if (workspace.serial === 0)
    return (
      <EmptyState title="Nothing to ask about yet">
        After the first apply, you can evaluate expressions here.
      </EmptyState>
    );
  return (
    <Section
      title="Console"
      description="It reads the current state and the files that were last applied, and changes nothing. Secrets are unknown to it."
    >
      <Console workspace={workspace.name} />
    </Section>
  );
}
