import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import type { WorkspaceParams } from "@/app/params";
import { Aliases } from "@/components/outputs/aliases";
import { Readers, Sources } from "@/components/outputs/relations";
import { listAliases } from "@/lib/server/outputs/aliases";
import { possibleReaders } from "@/lib/server/outputs/shares";
import { listReaders, listSources } from "@/lib/server/outputs/standing";

export default async function SharedOutputsPage({ params }: WorkspaceParams): Promise<ReactNode> {
  const grant = await authorizePage("workspace.settings", { workspace: (await params).name });
  const workspace = grant.workspace.name;
  return (
    <>
      <Readers workspace={workspace} readers={await listReaders(grant)} choices={await possibleReaders(grant)} />
      <Aliases workspace={workspace} aliases={await listAliases(grant)} />
      <Sources sources={await listSources(grant)} />
    </>
  );
}
