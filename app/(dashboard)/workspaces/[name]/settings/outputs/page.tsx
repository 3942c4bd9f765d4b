import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import type { WorkspaceParams } from "@/app/params";
import { Aliases } from "@/components/outputs/aliases";
import { Readers, Sources } from "@/components/outputs/relations";
import { listAliases } from "@/lib/server/outputs/aliases";
import { listReaders, listSources } from "@/lib/server/outputs/standing";
import { findChoices } from "@/lib/server/workspaces/choices";

export default async function SharedOutputsPage({ params }: WorkspaceParams): Promise<ReactNode> {
  const grant = await authorizePage("workspace.settings", { workspace: (await params).name });
  const workspace = grant.workspace.name;
  const { rows: others } = await findChoices(grant, { forOutputsOf: workspace });
  return (
    <>
      <Readers workspace={workspace} readers={await listReaders(grant)} hasChoices={others.length > 0} />
      <Aliases workspace={workspace} aliases={await listAliases(grant)} />
      <Sources sources={await listSources(grant)} />
    </>
  );
}
