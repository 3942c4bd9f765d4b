import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import type { WorkspaceParams } from "@/app/params";
import { EmptyState } from "@/components/ui/empty-state";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { AdoptForm } from "@/components/workspace/adopt-form";
import { listUnmanaged } from "@/lib/server/adoption/adopt";
import { toRefusal } from "@/lib/server/errors";

export default async function AdoptPage({ params }: WorkspaceParams): Promise<ReactNode> {
  const grant = await authorizePage("workspace.adopt", { workspace: (await params).name });
  const unmanaged = await listUnmanaged(grant).catch(toRefusal);
  if (unmanaged instanceof Error) return <Notice tone="red">{unmanaged.message}</Notice>;
  if (unmanaged.length === 0)
    return (
      <EmptyState title="Nothing to adopt">
        The host has no container, network or volume that is outside every workspace.
      </EmptyState>
    );
  return (
    <Section
      title="Adopt what already runs"
      description="No workspace manages these. Pick some to get their configuration and import blocks, whose plan changes nothing on the host."
    >
      <div className="p-4">
        <AdoptForm workspace={grant.workspace.name} unmanaged={unmanaged} />
      </div>
    </Section>
  );
}
