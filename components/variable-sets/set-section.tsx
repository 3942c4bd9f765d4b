"use client";
import type { ReactNode } from "react";
import {
  changeVariableSetAction,
  deleteSharedVariableAction,
  deleteVariableSetAction,
  setSharedVariableAction,
} from "@/app/actions/variables";
import { ChoiceSelect } from "@/components/choices/choice-select";
import { WorkspaceBoxes } from "@/components/choices/workspace-boxes";
import { Input } from "@/components/ui/fields";
import { DangerDialog, FormDialog } from "@/components/ui/form-dialog";
import { Section } from "@/components/ui/page";
import { VariableFields } from "@/components/workspace/settings/variable-dialogs";
import { listed } from "@/lib/review/findings/detector";
import { NEW } from "@/lib/server/new-version";
import type { SetListing } from "@/lib/server/variable-sets/sets";
import { VariableRow } from "./variable-row";

const GOES_STALE = "Plans that wait for approval go stale, in each workspace whose variables change.";

export function SetFields({ set }: Readonly<{ set?: SetListing }>): ReactNode {
  return (
    <>
      <Input name="name" label="Name" defaultValue={set?.name} maxLength={63} required autoComplete="off" />
      <ChoiceSelect
        name="projectId"
        label="Share it with a project"
        hint="Every workspace in the project gets it, those that join later too."
        query={{ of: "projects" }}
        first={["", "None"]}
        chosen={set?.project ? [set.project.id, set.project.name] : undefined}
      />
      <WorkspaceBoxes
        legend="Share it with workspaces"
        hint="There it wins over the sets of their project."
        name="workspaceIds"
        by="id"
        chosen={set?.workspaces}
      />
    </>
  );
}

export function SetSection({ set }: Readonly<{ set: SetListing }>): ReactNode {
  const { id: setId, name, project, workspaces, variables, version } = set;
  const sharers = [...(project ? [`the project ${project.name}`] : []), ...workspaces.map(({ name }) => name)];
  const setting = { description: GOES_STALE, action: setSharedVariableAction, input: { setId }, submit: "Save" };
  return (
    <Section
      title={name}
      description={sharers.length > 0 ? `Shared with ${listed(sharers)}.` : "Not shared with any workspace yet."}
      actions={
        <div className="flex flex-wrap gap-2">
          <FormDialog {...setting} title="Add a variable" version={NEW}>
            <VariableFields />
          </FormDialog>
          <FormDialog
            opener="Edit set"
            title={`Edit ${name}`}
            description={GOES_STALE}
            action={changeVariableSetAction}
            input={{ setId }}
            version={version}
            submit="Save set"
          >
            <SetFields set={set} />
          </FormDialog>
          <DangerDialog
            opener="Delete set"
            title={`Delete ${name}`}
            description={`Its values cannot be brought back. ${GOES_STALE}`}
            action={deleteVariableSetAction}
            input={{ setId }}
            version={version}
            submit="Delete set"
          />
        </div>
      }
    >
      {variables.length === 0 && <p className="px-4 py-3 text-sm text-muted">No variables. Add one.</p>}
      <ul className="divide-y">
        {variables.map((variable) => (
          <VariableRow key={variable.name} variable={variable}>
            <span className="flex">
              <FormDialog
                {...setting}
                opener="Edit"
                openerLook="quiet"
                title={`Edit ${variable.name}`}
                version={variable.version}
              >
                <VariableFields variable={variable} />
              </FormDialog>
              <DangerDialog
                opener="Delete"
                openerLook="quiet"
                title={`Delete ${variable.name}`}
                description={`Its value cannot be brought back. ${GOES_STALE}`}
                action={deleteSharedVariableAction}
                input={{ setId, name: variable.name }}
                version={variable.version}
                submit="Delete variable"
              />
            </span>
          </VariableRow>
        ))}
      </ul>
    </Section>
  );
}
