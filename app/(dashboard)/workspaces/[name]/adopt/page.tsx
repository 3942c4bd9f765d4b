import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import type { WorkspaceParams } from "@/app/params";
import { EmptyState } from "@/components/ui/empty-state";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { AdoptForm } from "@/components/workspace/adopt-form";
import { groupBy } from "@/lib/collections/maps";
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
  const groups = groupBy(unmanaged, ({ compose }) => compose?.project);
  const projects = [...groups.keys()].filter((project) => project !== undefined).sort();
  const others = groups.get(undefined);
  const form = (project?: string): ReactNode => (
    <div className="p-4">
      <AdoptForm workspace={grant.workspace.name} unmanaged={groups.get(project)!} project={project} />
    </div>
  );
  return (
    <>
      <div>
        <h2 className="text-lg font-semibold">Adopt what already runs</h2>
        <p className="text-sm text-muted">
          No workspace manages these. Adopting writes their configuration and import blocks, whose plan restarts
          nothing.
        </p>
      </div>
      {projects.map((project) => (
        <Section key={project} title={project} description="A Compose project. Its start order is kept.">
          {form(project)}
        </Section>
      ))}
      {others && (
        <Section title="In no Compose project" description="Pick those to adopt.">
          {form()}
        </Section>
      )}
    </>
  );
}
