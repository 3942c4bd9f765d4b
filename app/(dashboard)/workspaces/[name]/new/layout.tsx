import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import type { WorkspaceParams } from "@/app/params";
import { Notice } from "@/components/ui/notice";
import { onlyBranchOf } from "@/lib/server/git/status";

export default async function NewRunLayout({
  params,
  children,
}: Pick<WorkspaceParams, "params"> & Readonly<{ children: ReactNode }>): Promise<ReactNode> {
  const branch = await onlyBranchOf(await authorizePage("workspace.plan", { workspace: (await params).name }));
  return (
    <>
      {branch && (
        <Notice tone="blue">
          This workspace applies what the branch <b className="font-semibold">{branch}</b> has. A run of uploaded or
          edited files is plan-only: to apply those, commit them.
        </Notice>
      )}
      {children}
    </>
  );
}
