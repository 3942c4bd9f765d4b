import type { Metadata } from "next";
import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { createVariableSetAction } from "@/app/actions/variables";
import { pageParam, type SearchParams } from "@/app/params";
import { EmptyState } from "@/components/ui/empty-state";
import { FormDialog } from "@/components/ui/form-dialog";
import { Notice } from "@/components/ui/notice";
import { Pager } from "@/components/ui/pager";
import { SetFields, SetSection } from "@/components/variable-sets/set-section";
import { abridgeText } from "@/lib/server/large-values/abridge";
import { sourceOfSets } from "@/lib/server/large-values/places";
import { listSets } from "@/lib/server/variable-sets/sets";

export const metadata: Metadata = { title: "Variable sets" };

export default async function VariableSetsPage({ searchParams }: SearchParams): Promise<ReactNode> {
  const grant = await authorizePage("server.settings", {});
  const page = await pageParam(searchParams);
  const { rows, hasMore } = await listSets(grant, page);
  return (
    <>
      <div className="flex flex-wrap items-center gap-2">
        <p className="flex-1 basis-64 text-sm text-muted">
          A set gives the same variables to several workspaces. It wins over variable files, and loses to a workspace’s
          own variables.
        </p>
        <FormDialog
          openerLook="primary"
          title="New variable set"
          description="You add its variables next."
          action={createVariableSetAction}
          submit="Create set"
        >
          <SetFields />
        </FormDialog>
      </div>
      {rows.length === 0 ? (
        <EmptyState title="No variable sets">
          Make one for what workspaces share, such as a domain or a registry’s name.
        </EmptyState>
      ) : (
        <>
          {rows.map((set) => (
            <SetSection
              key={set.id}
              set={{ ...set, variables: set.variables.map((variable) => abridgeText(variable, sourceOfSets(page))) }}
            />
          ))}
          <Notice tone="amber">Whoever may plan in a workspace can work out the secrets that a set gives it.</Notice>
        </>
      )}
      <Pager page={page} hasMore={hasMore} isTimeless />
    </>
  );
}
