import type { ReactNode } from "react";
import { authorizePage, orNotFound } from "@/app/access";
import { textParams, type WorkspaceParams } from "@/app/params";
import { NewRunForm } from "@/components/new-run/new-run-form";
import { startDraft } from "@/lib/server/drafts/start";
import { listExamples } from "@/lib/server/uploads/examples";

export default async function NewRunPage({ params, searchParams }: WorkspaceParams): Promise<ReactNode> {
  const grant = await authorizePage("workspace.plan", { workspace: (await params).name });
  const query = await textParams(searchParams);
  const start = await orNotFound(
    startDraft(grant, { fromRunId: query.from, uploadId: query.upload, destroy: "destroy" in query }),
  );
  return (
    <NewRunForm
      key={JSON.stringify(query)}
      workspace={grant.workspace.name}
      start={start}
      examples={listExamples()}
      paste={"paste" in query}
      external={"import" in query}
      open={query.open}
    />
  );
}
