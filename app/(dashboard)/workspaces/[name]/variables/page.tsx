import type { ReactNode } from "react";
import { authorizePage } from "@/app/access";
import { deleteVariableAction } from "@/app/actions/variables";
import type { WorkspaceParams } from "@/app/params";
import { EmptyState } from "@/components/ui/empty-state";
import { FormDialog } from "@/components/ui/form-dialog";
import { Section } from "@/components/ui/page";
import { SharedVariables } from "@/components/variable-sets/shared-variables";
import { VariableRow } from "@/components/variable-sets/variable-row";
import { TfvarsDialog, VariableDialog } from "@/components/workspace/settings/variable-dialogs";
import { allows } from "@/lib/server/access/permissions";
import { abridgeText } from "@/lib/server/large-values/abridge";
import { sourceOf } from "@/lib/server/large-values/places";
import { listShared, listVariables, versionOfAll } from "@/lib/server/workspaces/variables";

export default async function VariablesPage({ params }: WorkspaceParams): Promise<ReactNode> {
  const grant = await authorizePage("workspace.read", { workspace: (await params).name });
  const workspace = grant.workspace.name;
  const source = sourceOf(grant, { in: "variables" });
  const variables = (await listVariables(grant)).map((variable) => abridgeText(variable, source));
  const shared = (await listShared(grant)).map((variable) => abridgeText(variable, source));
  const mayEdit = allows(grant.role, "workspace.variables");
  return (
    <>
      <Section
        title="Variables"
        description="They win over defaults, uploaded files and variable sets, and lose to a value given for one run."
        actions={
          mayEdit && (
            <>
              <TfvarsDialog workspace={workspace} version={versionOfAll(grant.workspace.id, variables)} />
              <VariableDialog workspace={workspace} />
            </>
          )
        }
      >
        {variables.length === 0 && (
          <EmptyState title="No variables">
            {mayEdit ? "Add one, and every run here gets its value." : "An approver can add some."}
          </EmptyState>
        )}
        <ul className="divide-y">
          {variables.map((variable) => {
            const { name } = variable;
            return (
              <VariableRow key={name} variable={variable}>
                {mayEdit && (
                  <span className="flex">
                    <VariableDialog workspace={workspace} variable={variable} />
                    <FormDialog
                      opener="Delete"
                      openerLook="quiet"
                      title={`Delete ${name}`}
                      description="Its value cannot be brought back, and plans that wait for approval go stale."
                      action={deleteVariableAction}
                      input={{ workspace, name }}
                      version={variable.version}
                      submit="Delete variable"
                      look="danger"
                    />
                  </span>
                )}
              </VariableRow>
            );
          })}
        </ul>
      </Section>
      <SharedVariables variables={shared} mayManage={allows(grant.role, "server.settings")} />
    </>
  );
}
